"""Remove each safeguard in turn from a copy of the jobs, and check that a scenario then fails."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from . import JOBS_FOLDER

ROOT = Path(__file__).parents[3]


@dataclass(frozen=True)
class Safeguard:
    scenario: str
    edits: list[tuple[str, str, str]]
    """Each is a file, a text that occurs once in it, and what replaces that text."""


SAFEGUARDS = {
    "dedup": Safeguard(
        "test_concurrency.py::test_allow_starts_the_next_slot_beside_it",
        [("cronjobs/batches.py", "1, 'NX', 'EX'", "1, 'EX'")],
    ),
    "unique-key": Safeguard(
        "test_signals.py::test_sigkill[between-commit-and-meter]",
        [
            ("schema.sql", "record_id bigint PRIMARY KEY", "record_id bigint"),
            ("cronjobs/processor.py", "ON CONFLICT (record_id) DO NOTHING", ""),
        ],
    ),
    "checkpoint": Safeguard(
        "test_signals.py::test_sigterm[cost-settlement-dispatcher]",
        [("cronjobs/runtime.py", "IS NOT NULL, last_id,", "IS NOT NULL, 0,")],
    ),
    "signal-handler": Safeguard(
        "test_signals.py::test_sigterm[offboarding-retention-expiry]",
        [("cronjobs/runtime.py", "signal.signal(signal.SIGTERM, self._note)", "")],
    ),
    "timeout": Safeguard(
        "test_failures.py::test_the_meter_hangs",
        [("cronjobs/meter.py", ", timeout=timeout()", "")],
    ),
    "event-dedup": Safeguard(
        "test_signals.py::test_sigkill_after_the_publish",
        [("cronjobs/retention.py", "if redis.call('EXISTS', KEYS[2]) == 1 then return 0 end", "")],
    ),
    "idempotency-key": Safeguard(
        "test_failures.py::test_the_meter_hangs",
        [("cronjobs/processor.py", "=key(record)", '=__import__("uuid").uuid4().hex')],
    ),
    "done-at-the-end": Safeguard(
        "test_failures.py::test_a_transient_failure_recovers",
        [("cronjobs/runtime.py", "SELECT finished_at IS NOT NULL,", "SELECT true,")],
    ),
    "period-from-slot": Safeguard(
        "test_schedules.py::test_a_slot_missed_inside_the_starting_deadline_runs_for_its_own_period",
        [("cronjobs/period.py", "return slot.astimezone(UTC)", "return now")],
    ),
}


def copy_without(safeguard: Safeguard, folder: Path) -> None:
    shutil.copytree(JOBS_FOLDER, folder, ignore=shutil.ignore_patterns("__pycache__", "test*"))
    for name, old, new in safeguard.edits:
        text = (folder / name).read_text()
        if text.count(old) != 1:
            raise ValueError(f"{name} must hold {old!r} once, and holds it {text.count(old)} times")
        (folder / name).write_text(text.replace(old, new))


def failure_without(safeguard: Safeguard) -> str | None:
    """How the scenario fails, or None if it passes."""
    with tempfile.TemporaryDirectory() as scratch:
        copy, report = Path(scratch, "jobs"), Path(scratch, "report.xml")
        copy_without(safeguard, copy)
        command = [
            sys.executable,
            "-m",
            "pytest",
            f"e2e/tests/scenarios/{safeguard.scenario}",
            "--e2e-require",
        ]
        command += [f"--junitxml={report}", f"--e2e-diagnostics={scratch}/diagnostics"]
        env = {**os.environ, "CRONJOBS_SOURCE": str(copy)}
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return None
        # A cluster that does not start is an <error>, and must not count as a catch.
        failure = ElementTree.parse(report).find(".//failure") if report.exists() else None
        if failure is None:
            raise RuntimeError(f"the scenario did not run:\n{done.stdout}{done.stderr}")
        return failure.attrib["message"].splitlines()[0]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m jobs.testbed.safeguards", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(SAFEGUARDS)}")
    names = parser.parse_args().names or list(SAFEGUARDS)
    if unknown := set(names) - set(SAFEGUARDS):
        parser.error(f"no such safeguard: {', '.join(sorted(unknown))}")
    print("| Removed | Scenario | Fails with |\n|---|---|---|", flush=True)
    missed = False
    for name in names:
        failure = failure_without(SAFEGUARDS[name])
        missed |= failure is None
        scenario = SAFEGUARDS[name].scenario.partition("::")[2]
        print(f"| {name} | `{scenario}` | {failure or 'NOT CAUGHT'} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
