"""A dependency hangs, fails for a while, or fails for good."""

import pytest

from cronproof_e2e.waiting import wait_until
from jobs.testbed.stack import DISPATCHER, PROCESSOR, RETENTION
from jobs.testbed.workload import NEXT_SLOT, SLOT, Workload

IMPATIENT = {"env": {"CALL_TIMEOUT_SECONDS": "5"}}


def test_the_meter_hangs(release, world, namespace):
    release.install({PROCESSOR: IMPATIENT})
    work = Workload(release, PROCESSOR)
    with world.meter_fault("hold", skip=1, times=1):
        job = release.start(PROCESSOR, SLOT)
        wait_until(lambda: world.meter_calls("held"), "the meter to hold a request")
        assert namespace.wait_for_exit(pod := job.pods()[0]) == 75
    assert "no answer from the meter" in job.log("unfinished", pod)[0]["error"]

    assert job.outcome() == "Complete"
    work.assert_done_once()
    assert world.meter_calls("repeats") == 10, "the meter had counted the request that it never answered"


def test_the_database_hangs(release, namespace):
    release.install({RETENTION: IMPATIENT})
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        job = release.start(RETENTION, SLOT)
        gate.reached()
        assert namespace.wait_for_exit(pod := job.pods()[0]) == 75
        assert work.progress() == 10
    assert "timeout" in job.log("unfinished", pod)[0]["error"]

    assert job.outcome() == "Complete"
    assert job.pages() == [20, 30, 40, 45]
    work.assert_done_once()


def test_a_transient_failure_recovers(release, world):
    release.install()
    work = Workload(release, PROCESSOR)
    with world.meter_fault("status", status=503, skip=1, times=1):
        job = release.start(PROCESSOR, SLOT)
        assert job.outcome() == "Complete"

    assert job.exit_codes() == [75, 0]
    assert job.log("ended", job.pods()[0])[0]["processed"] == 20
    work.assert_done_once()


@pytest.mark.parametrize(("status", "exit_code"), [(401, 78), (422, 65)])
def test_a_permanent_failure_is_not_retried(release, world, status, exit_code):
    release.install()
    work = Workload(release, PROCESSOR)
    with world.meter_fault("status", status=status, skip=1):
        job = release.start(PROCESSOR, SLOT)
        assert job.outcome() == "PodFailurePolicy"
    assert job.get()["spec"]["backoffLimit"] > 0
    assert job.exit_codes() == [exit_code]
    assert (work.progress(), world.meter("GET", "/totals")["keys"]) == (20, 10)

    # Nothing is lost, even if the cache goes before someone mends the fault.
    world.cache.flushdb()
    release.run(DISPATCHER, NEXT_SLOT)
    release.run(PROCESSOR, NEXT_SLOT)
    work.assert_done_once(NEXT_SLOT)


def test_the_run_deadline_ends_a_hung_job_and_the_next_slot_runs(release, namespace):
    release.install(activeDeadlineSeconds=500, terminationGracePeriodSeconds=1)
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        hung = release.start(RETENTION, SLOT)
        gate.reached()
        following = release.start(RETENTION, NEXT_SLOT)
        release.reconcile(RETENTION)
        assert release.jobs() == [hung.name]

        # Brought forward only now: a short deadline could pass before a busy machine had started the Pod.
        assert hung.get()["spec"]["activeDeadlineSeconds"] == 500
        namespace.patch("Job", hung.name, {"spec": {"activeDeadlineSeconds": 1}})
        assert hung.outcome() == "DeadlineExceeded"
        assert work.progress() == 10

    assert following.outcome() == "Complete"
    assert following.pages() == [20, 30, 40, 50]
    work.assert_done_once(NEXT_SLOT)
