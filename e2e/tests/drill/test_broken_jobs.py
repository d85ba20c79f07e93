"""Each classic mistake fails the drill that is meant to catch it. DRILL_ROUNDS=5 tries five seeds."""

import os

import pytest

from cronproof_e2e.drill import open_drills

ROUNDS = int(os.environ.get("DRILL_ROUNDS", "1"))

# An existing cluster gives no SIGKILL.
pytestmark = pytest.mark.provider("local", "kind")

JOBS = {
    "plain-insert": ("repeat", "8 lines doubled", {"doubled"}),
    "key-claimed-first": ("sigkill", "1 line missing", {"missing"}),
    "delete-before-commit": ("sigkill", "1 line missing", {"missing"}),
    "exit-0-on-sigterm": ("sigterm", "exited with 0 on SIGTERM", {"missing"}),
    "no-timeout": ("hang", "still waiting for database", set()),
    "period-from-clock": ("late-slot", "comes from the clock", {"unexpected"}),
}
IN_CI = ("key-claimed-first", "exit-0-on-sigterm")  # the naive example makes the other mistakes


def test_a_server_that_hangs_at_the_login_is_tried_too(cluster, draft):
    draft.use("no-timeout")
    draft.drill["hang"]["withinSeconds"] = 3
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        (result,) = drills.run("hang", seed=1, at=1).results
    assert {cell.verdict for cell in result.points if cell.point == 1} == {"fail"}


@pytest.mark.parametrize("job", JOBS if os.environ.get("DRILL_ALL") else IN_CI)
def test_is_caught(cluster, draft, job):
    drill, words, kinds = JOBS[job]
    draft.use(job)
    with open_drills(draft.write(), cluster, parallel=1) as drills:
        report = drills.run(drill, repeat=ROUNDS, seed=1)
    print(job, drill, *(f"\n  seed {r.seed}: {r.verdict}: {r.summary}" for r in report.results))
    assert [result.verdict for result in report.results] == ["fail"] * ROUNDS, report
    for result in report.results:
        assert words in result.summary
        assert {difference.kind for difference in result.diff} == kinds
        assert result.advice
        assert result.command.endswith(f"--seed {result.seed} --only {drill}")
