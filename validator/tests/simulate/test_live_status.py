"""A simulation that starts from a CronJob's status."""

from cronproof.model.slots import NEVER
from cronproof.schedule.times import utc_text
from cronproof.simulate.controller import simulate
from cronproof.simulate.model import Scenario, Spec, Status, TimeSpan, Work
from cronproof.simulate.status import status_of

HOUR = 3600
NOON = 20_000 * 24 * HOUR + 12 * HOUR
NOW = NOON + 600


def play(status, takes=60, resumes=(), **spec):
    scenario = Scenario(NOW, NOON + HOUR, resumes=resumes)
    return simulate(Spec("0 * * * *", status=status, **spec), Work(takes, takes), scenario)


def runs(timeline):
    return [(run.slot - NOON, run.start and run.start - NOON, run.outcome) for run in timeline.runs]


def test_the_latest_missed_slot_starts_within_its_deadline():
    assert runs(play(Status(NOON))) == [(HOUR, HOUR, "on time")]
    missed = Status(NOON - 5 * HOUR)
    assert runs(play(missed))[0] == (0, 600, "late")
    assert runs(play(missed, starting_deadline=600))[0] == (0, None, "skipped")
    assert runs(play(missed, suspended=True, resumes=(NOW + 60,)))[0] == (0, 660, "late")


def test_a_running_job_holds_back_or_is_replaced():
    running = Status(NOON, (NOON,))
    assert runs(play(running, 4000, policy="Forbid")) == [(0, 0, "on time"), (HOUR, 4000, "late")]
    assert runs(play(running, 4000, policy="Replace"))[0] == (0, 0, "replaced")
    assert play(running, 60).runs[0].end == NOW + 1
    assert play(running, 4000, active_deadline=60).runs[0].end == NOW


def test_the_alert_counts_from_the_last_success():
    assert play(Status(NOON, settled=NOON + 60)).overdue == []
    assert play(Status(NOON, settled=NOON - 60), grace=1200).overdue == [TimeSpan(NOON + 1200, NEVER)]
    assert play(Status(NOON - HOUR, settled=NOON - 9 * HOUR)).overdue == [TimeSpan(NOW, NOW + 60)]


def test_reading_a_status():
    live = {"metadata": {"creationTimestamp": utc_text(NOON - HOUR)}}
    assert (status_of({}), status_of(live)) == (None, Status(NOON - HOUR, (), NOON - HOUR))
    live["status"] = {"lastScheduleTime": utc_text(NOON), "active": [{"name": f"a-{NOON // 60 - 60}"}]}
    assert status_of(live) == Status(NOON, (NOON - HOUR,), NOON - HOUR)
