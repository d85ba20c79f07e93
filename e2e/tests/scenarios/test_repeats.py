"""Kubernetes runs a job twice: at once, or one after the other."""

import pytest

from jobs.testbed.stack import DISPATCHER, PROCESSOR, RETENTION
from jobs.testbed.workload import SLOT, Workload


@pytest.mark.parametrize("cronjob", [DISPATCHER, PROCESSOR, RETENTION])
def test_two_runs_at_once(release, world, cronjob):
    release.install()
    work = Workload(release, cronjob)
    with work.hold() as gate:
        first = release.start(cronjob, SLOT)
        gate.reached()
        second = release.start_by_hand(cronjob, SLOT)
        second.wait_for_lock()
        assert (work.progress(), len(gate.held())) == (10, 1)

    assert (first.outcome(), second.outcome()) == ("Complete", "Complete")
    assert (len(first.pages()), second.pages()) == (5, [])
    work.assert_done_once()
    assert world.meter_calls("repeats") == 0


def test_the_same_period_again(release, world, namespace):
    def run_all():
        jobs = [release.start(RETENTION, SLOT), release.run(DISPATCHER, SLOT), release.run(PROCESSOR, SLOT)]
        assert jobs[0].outcome() == "Complete"
        return jobs

    release.install()
    Workload(release, DISPATCHER)
    expiry = Workload(release, RETENTION)
    for job in run_all():
        namespace.delete("Job", job.name)
        namespace.wait_for_list("Pod", lambda pods: not pods, f"batch.kubernetes.io/job-name={job.name}")
    world.assert_settled_once(range(1, 46))
    expiry.assert_done_once()
    before = world.snapshot()

    assert all(job.log("already done") for job in run_all())
    assert world.snapshot() == before
