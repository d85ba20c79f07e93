"""Slots that are missed, moved or suspended. The schedules are daily, so the clock starts no other."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from jobs.testbed.stack import RETENTION

SECOND = timedelta(seconds=1)


def ago(**span):
    return datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(**span)


def daily_at(slot, zone="Etc/UTC", **settings):
    local = slot.astimezone(ZoneInfo(zone))
    schedule = f"{local.minute} {local.hour} * * *"
    return {RETENTION: {"schedule": schedule, "timeZone": zone, "suspend": False, **settings}}


def periods(world):
    return [datetime.fromisoformat(event["period"]) for event in world.events()]


def test_a_slot_missed_inside_the_starting_deadline_runs_for_its_own_period(release, world, namespace):
    slot = ago(minutes=20)
    world.add_requests(2, slot - timedelta(days=2))
    world.add_requests(1, slot)
    world.add_requests(1, slot + SECOND)  # due by the clock, and not by the slot
    release.install(daily_at(slot, startingDeadlineSeconds=3600))
    namespace.rewind(RETENTION, slot - timedelta(days=3))

    job = release.job(RETENTION, slot)
    assert job.outcome() == "Complete"
    assert release.jobs() == [job.name], "only the latest of the missed slots runs"
    world.assert_expired_once([1, 2, 3])
    assert periods(world) == [slot] * 3


def test_a_slot_missed_outside_the_starting_deadline_is_left_to_the_next(release, world, namespace):
    missed, following = ago(minutes=70), ago(minutes=1)
    world.add_requests(3, missed)
    release.install(daily_at(missed, startingDeadlineSeconds=3600))
    namespace.rewind(RETENTION, missed - timedelta(days=1))
    release.reconcile(RETENTION)
    assert release.jobs() == []

    release.run(RETENTION, following)
    world.assert_expired_once([1, 2, 3])
    assert periods(world) == [following] * 3


def test_a_change_of_time_zone(release, world, namespace):
    # The same time on the same date, first in Kolkata and then in UTC.
    in_kolkata = ago(hours=10)
    in_utc = in_kolkata + timedelta(hours=5, minutes=30)
    for deadline in (in_kolkata, in_kolkata + SECOND, in_utc, in_utc + SECOND):
        world.add_requests(1, deadline)
    before, after = daily_at(in_kolkata, "Asia/Kolkata"), daily_at(in_utc)
    assert before[RETENTION]["schedule"] == after[RETENTION]["schedule"]

    release.install(before, startingDeadlineSeconds=12 * 3600)
    namespace.rewind(RETENTION, in_kolkata - timedelta(days=1))
    assert release.job(RETENTION, in_kolkata).outcome() == "Complete"
    world.assert_expired_once([1])

    release.upgrade(after, startingDeadlineSeconds=12 * 3600)
    # The edit alone does not wake the controller. Its next pass, whatever causes it, finds a missed slot.
    release.reconcile(RETENTION)
    assert release.job(RETENTION, in_utc).outcome() == "Complete"
    manual = release.start_by_hand(RETENTION)
    assert (manual.outcome(), manual.period(), manual.pages()) == ("Complete", in_utc, [])
    world.assert_expired_once([1, 2, 3])
    assert periods(world) == [in_kolkata, in_utc, in_utc]


def test_suspend_and_resume(release, world, namespace):
    slot = ago(minutes=20)
    world.add_requests(25)
    release.install(daily_at(slot, suspend=True))
    namespace.rewind(RETENTION, slot - timedelta(days=1))
    release.reconcile(RETENTION)
    assert release.jobs() == []

    with world.gate("retention_events", "NEW.request_id = 15") as gate:
        release.upgrade(daily_at(slot, suspend=False))
        gate.reached()
        release.upgrade(daily_at(slot, suspend=True))
        release.reconcile(RETENTION)

    job = release.job(RETENTION, slot)
    assert (job.outcome(), job.exit_codes()) == ("Complete", [0]), "suspending leaves a running Job alone"
    world.assert_expired_once(range(1, 26))
    assert set(periods(world)) == {slot}
