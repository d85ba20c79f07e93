import pytest

from jobs.testbed.safeguards import ROOT, SAFEGUARDS, copy_without


@pytest.mark.parametrize("safeguard", SAFEGUARDS.values(), ids=SAFEGUARDS)
def test_each_removal_still_applies_and_names_a_scenario(safeguard, tmp_path):
    copy_without(safeguard, tmp_path / "jobs")
    for module in (tmp_path / "jobs/cronjobs").glob("*.py"):
        compile(module.read_text(), module, "exec")
    file, _, test = safeguard.scenario.partition("::")
    assert f"def {test.partition('[')[0]}(" in (ROOT / "e2e/tests/scenarios" / file).read_text()
