"""Pairs of jobs, alike but for one ordinary bug (model-labelled). Each is put to the drill for that bug.

A sound twin is struck where the broken one fails, or else at its first two writes.
DRILL_ALL=1 runs every pair through every drill, and DRILL_ROUNDS=3 tries three seeds.
"""

import os
import shutil
from pathlib import Path

import pytest
import yaml

from cronproof_e2e.drill import open_drills

ROUNDS = int(os.environ.get("DRILL_ROUNDS", "1"))
ALL = bool(os.environ.get("DRILL_ALL"))
HERE = Path(__file__).parent

# Files and the clock need the local provider.
pytestmark = [pytest.mark.provider("local"), pytest.mark.timeout(0 if ALL else 900)]

# The drill, words of the failure, and the point at which the broken twin fails.
PAIRS = {
    "backup-in-place": ("sigkill", "sql is truncated", 9),
    "charge-blind-retry": ("lost-reply", 'after `POST /charges {"order": ', None),
    "final-checkpoint": ("sigkill", "before `UPDATE batch SET paid = true`", None),
    "http-error-as-success": ("http-error", "to api got the answer", None),
    "last-interval-only": ("skipped-slot", "the next run did not do its work", None),
    "lock-short-ttl": ("stall", "past its lease of 20s", None),
    "swallowed-db-error": ("refused-call", "it exited with 0", None),
    "fault-in-recovery": ("sigkill", ", and then ", 5),
    "file-after-last-call": ("sigkill", "just before `write /shared/", 6),
    "folded-branch": ("lost-reply", "90000", 3),
    "key-from-wall-clock": ("midnight", "midnight passed", 2),
    "publish-without-ack": ("refused-call", "it exited with 0", 2),
    "queue-push-unobserved": ("repeat", "cannot see queue/mails", None),
}
REPORTED = yaml.safe_load((HERE / "reported.yaml").read_text())["pairs"]
IN_CI = (
    "checkpoint-past-unfinished",
    "offset-before-rows",
    "rotation-after-a-full-disk",
    "renewal-extended-twice",
    "unreadable-export",
)


def check_twin(cluster, file, twin, drill, words, point=None):
    sample = {} if ALL else {"at": point} if point or twin == "broken" else {"points": 2}
    with open_drills(file, cluster, parallel=None if ALL else 1) as drills:
        report = drills.run(() if ALL else drill, repeat=ROUNDS, seed=1, **sample)
    story = [(r.drill, r.verdict, r.summary) for r in (report.undisturbed, *report.results)]
    results = [result for result in report.results if result.drill == drill]
    if twin == "broken":
        assert report.exit_code == (2 if "cannot see" in words else 1), story
        assert all(words in f"{result.summary} {result.diff}" for result in results), story
    else:  # a sample of the points may leave the drill partial
        assert {result.verdict for result in results} in ({"pass"}, {"partial"}), story
        is_sound_so_far = all("nothing was lost or doubled" in result.summary for result in results)
        assert report.passed or ("points" in sample and is_sound_so_far), story


@pytest.mark.parametrize("twin", ["broken", "sound"])
@pytest.mark.parametrize("pair", PAIRS)
def test_the_drill_tells_the_twins_apart(cluster, tmp_path, pair, twin):
    file = shutil.copytree(HERE / "pairs", tmp_path / "pairs") / pair / "drill.yaml"
    file.write_text(file.read_text().replace("broken", twin))
    check_twin(cluster, file, twin, *PAIRS[pair])


@pytest.mark.parametrize("twin", ["broken", "sound"])
@pytest.mark.parametrize("pair", REPORTED if ALL else IN_CI)
def test_with_no_reset_and_no_observe(cluster, draft, pair, twin):
    draft.use_reported(pair, twin)
    check_twin(cluster, draft.write(), twin, *REPORTED[pair]["caught"])
