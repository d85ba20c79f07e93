"""The examples and the reference jobs, through the command."""

import json
import os
import shutil
from pathlib import Path

import pytest

from cronproof.cli import main
from cronproof_e2e.drill import DRILLS

EXAMPLES = Path(__file__).parents[3] / "examples/drills"

# Files and the clock need the local provider.
pytestmark = [pytest.mark.provider("local"), pytest.mark.usefixtures("on_cluster")]


# The jobs that have nothing for a drill to strike, or that keep to their own period.
SKIPPED = {
    "reference/processor.yaml": ["reorder", "disk-full"],
    "reference/dispatcher.yaml": ["http-error", "reorder", "disk-full", "skipped-slot"],
    "reference/retention.yaml": ["http-error", "reorder", "disk-full"],
    "safe/drill.yaml": ["http-error", "reorder", "disk-full", "skipped-slot"],
}
# A whole sweep of a reference job is some hundreds of trials. DRILL_ALL=1 runs it.
BUDGET = [] if os.environ.get("DRILL_ALL") else ["--points=1"]


def drill(file, *flags):
    return main(["drill", str(file), "--seed=1", *flags])


def verdicts(report):
    return {result["drill"]: result["verdict"] for result in report["results"]}


def test_the_naive_job_fails_with_doubled_invoices(tmp_path, capsys):
    copy = shutil.copytree(EXAMPLES / "naive", tmp_path / "a folder")
    reports = [f"--report={tmp_path / name}" for name in ("r.json", "r.xml", "r.html")]
    code = drill(copy / "drill.yaml", "--parallel=1", *reports)
    out, err = capsys.readouterr()
    assert code == 1, out + err
    expected = dict.fromkeys(DRILLS, "fail") | dict.fromkeys(SKIPPED["safe/drill.yaml"], "skipped")
    assert verdicts(json.loads((tmp_path / "r.json").read_text())) == expected, out
    assert "+ doubled     invoice to ada for" in out
    assert "billed ada" in (tmp_path / "r.html").read_text()
    assert 'failures="12"' in (tmp_path / "r.xml").read_text()
    assert f"cronproof drill '{copy / 'drill.yaml'}' --seed 1 --only repeat" in out
    assert "sigkill: SIGKILL is sent after `INSERT INTO invoices" in err


@pytest.mark.timeout(900 if BUDGET else 0)
@pytest.mark.parametrize("file", SKIPPED)
def test_passes_every_drill(capsys, file):
    code = drill(EXAMPLES / file, "--parallel=1", "--format=json", *(BUDGET if "reference" in file else ()))
    out, err = capsys.readouterr()
    assert out, err
    found = verdicts(json.loads(out))
    assert sorted(name for name in found if found[name] == "skipped") == sorted(SKIPPED[file]), out
    is_partial = bool(BUDGET) and "reference" in file
    assert (code, set(found.values()) - {"skipped"}) == (
        (2, {"pass", "partial"}) if is_partial else (0, {"pass"})
    ), out
