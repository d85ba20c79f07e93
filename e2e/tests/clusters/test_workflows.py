from pathlib import Path

import pytest

from cronproof_e2e.commands import run
from cronproof_e2e.programs import conda_program

WORKFLOWS = sorted((Path(__file__).parents[3] / ".github/workflows").iterdir())


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_actionlint_accepts(workflow):
    result = run(conda_program("actionlint"), workflow, check=False)
    assert (result.returncode, result.stdout) == (0, "")
