"""A run that is still at work when its next slot comes."""

from datetime import UTC, datetime

from jobs.testbed.stack import DISPATCHER, RETENTION
from jobs.testbed.workload import NEXT_SLOT, SLOT, Workload


def test_allow_starts_the_next_slot_beside_it(release):
    release.install(concurrencyPolicy="Allow")
    work = Workload(release, DISPATCHER)
    with work.hold() as gate:
        slow = release.start(DISPATCHER, SLOT)
        gate.reached()
        following = release.start(DISPATCHER, NEXT_SLOT)
        following.wait_for_lock()
        assert len(gate.held()) == 1

    assert (slow.outcome(), following.outcome()) == ("Complete", "Complete")
    work.assert_done_once(NEXT_SLOT)
    assert [page["queued"] for page in following.log("dispatched")] == [0, 0, 0, 0, 5]


def test_forbid_starts_the_next_slot_after_it(release):
    release.install()
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        slow = release.start(RETENTION, SLOT)
        gate.reached()
        following = release.start(RETENTION, NEXT_SLOT)
        release.reconcile(RETENTION)
        assert release.jobs() == [slow.name]

    assert (slow.outcome(), following.outcome()) == ("Complete", "Complete")
    assert following.get()["status"]["startTime"] >= slow.get()["status"]["completionTime"]
    assert following.pages() == [50]
    work.assert_done_once(NEXT_SLOT)


def test_replace_starts_the_next_slot_while_it_is_still_stopping(release, namespace):
    release.install(concurrencyPolicy="Replace", terminationGracePeriodSeconds=120)
    work = Workload(release, RETENTION)
    with work.hold() as gate:
        slow = release.start(RETENTION, SLOT)
        gate.reached()
        pod = slow.watch_pod()
        following = release.start(RETENTION, NEXT_SLOT)
        following.wait_for_lock()
        slow.wait_for_sigterm(pod)
        assert release.jobs() == [following.name]

    assert (namespace.wait_for_exit(pod), following.outcome()) == (143, "Complete")
    assert following.pages() == [30, 40, 50]
    work.assert_done_once(NEXT_SLOT)


def test_forbid_does_not_see_a_manual_job(release):
    release.install()
    work = Workload(release, RETENTION)
    before = datetime.now(UTC)
    with work.hold() as gate:
        scheduled = release.start(RETENTION, SLOT)
        gate.reached()
        manual = release.start_by_hand(RETENTION)
        manual.wait_for_lock()
        release.reconcile(RETENTION)
        assert release.active(RETENTION) == [scheduled.name]

    assert (scheduled.outcome(), manual.outcome()) == ("Complete", "Complete")
    midnights = [
        now.replace(hour=0, minute=0, second=0, microsecond=0) for now in (before, datetime.now(UTC))
    ]
    assert manual.period() in midnights, "a manual run works for the latest slot"
    assert manual.pages() == [50]
    work.assert_done_once(NEXT_SLOT)
