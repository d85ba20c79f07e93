"""When the drill takes the workers to have finished, and what it takes for their effects."""

import pytest

from cronproof_e2e.drill import open_drills
from cronproof_e2e.drill.effects import EffectLine, Effects
from cronproof_e2e.drill.stage.workers import WorkerActivity, WorkerWait

MAIL = Effects([EffectLine("mail outbox: to=ann", "mail", "outbox")])
CHARGE = """
from urllib.request import Request, urlopen
def charge(name):
    urlopen(Request("http://pay.test/charges", name.encode(), {"Key": name})).read()
"""
CELERY = """
import celery
app = celery.Celery(broker="redis://queue", backend="redis://queue")
enqueue = app.task(name="charge")(charge).delay
"""
PROCRASTINATE = """
import procrastinate
app = procrastinate.App(connector=procrastinate.PsycopgConnector(conninfo="postgresql://app@queue/shop"))
task = app.task(name="charge")(charge)
def enqueue(name):
    with app.open():
        task.defer(name=name)
"""


def end_of(wait, **seen):
    """Each of `seen` is a function of the tenth of a second."""
    for tenth in range(6000):
        activity = WorkerActivity(tenth / 10, 0, False, Effects(), set(), set())
        if wait.is_over(activity._replace(**{name: at(tenth) for name, at in seen.items()})):
            return tenth
    return None


def test_idle_threads_that_are_caught_between_two_polls_do_not_keep_it_waiting():
    assert end_of(WorkerWait(5, 0), is_busy=lambda tenth: tenth % 3 == 2) == 51


def test_a_heartbeat_is_not_taken_for_a_slow_task():
    wait = WorkerWait(5, 0)
    assert end_of(wait, other_writes=lambda tenth: {"beat"} if tenth >= 40 else set()) == 91
    assert wait.longest_task == 0


def test_it_waits_for_a_silent_task_whose_thread_is_away():
    assert 200 < end_of(WorkerWait(0, 0), is_busy=lambda tenth: tenth < 200) < 210
    assert end_of(WorkerWait(0, 0), is_busy=lambda tenth: 2 <= tenth < 200) == 200


def test_a_task_that_shows_only_by_its_effect_sets_the_later_waits():
    first = WorkerWait(5, 0)
    end_of(first, backlog=lambda tenth: tenth < 10, effects=lambda tenth: MAIL if tenth >= 40 else Effects())
    assert first.longest_task == 3
    assert end_of(WorkerWait(0, first.longest_task)) > 60


def test_a_wait_that_never_ends_says_why():
    wait = WorkerWait(5, 0)
    assert end_of(wait, effects=lambda tenth: Effects({EffectLine(f"{tenth}", "db", "beats"): 1})) is None
    assert "db/beats" in wait.reason
    assert end_of(wait, backlog=lambda _: 1) is None
    assert "queued" in wait.reason


@pytest.mark.provider("local", "kind")
@pytest.mark.parametrize(
    ("server", "packages", "code", "setup", "worker"),
    [
        ("redis", ["celery[redis]"], CELERY, "true", "celery -A shop worker --pool solo"),
        (
            "postgres",
            ["procrastinate", "psycopg[binary]"],
            PROCRASTINATE,
            "python -m procrastinate --app=shop.app schema --apply",
            "python -m procrastinate --app=shop.app worker",
        ),
    ],
    ids=["celery", "procrastinate"],
)
def test_a_task_that_runs_twice_with_one_key_passes(cluster, draft, server, packages, code, setup, worker):
    (draft.folder / "shop.py").write_text(CHARGE + code)
    file = draft.write_only_a_job(
        {"python": {"packages": packages, "sources": ["shop.py"]}},
        ["python", "-c", "import shop; shop.enqueue('ann')"],
        servers={"queue": server},
        fakes={"pay.test": {"idempotencyKey": {"header": "Key"}}},
        setup={"in": "job", "run": setup},
        workers={"worker": {"run": worker}},
    )
    with open_drills(file, cluster, parallel=1) as drills:
        report = drills.run("repeat")
    assert report.passed, [result.summary for result in (report.undisturbed, *report.results)]
    assert "the same 1 line of effects" in report.undisturbed.summary
