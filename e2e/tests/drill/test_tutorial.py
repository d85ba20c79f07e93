"""The tutorial's steps, with the edits taken from its own text."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from cronproof.cli import main

ROOT = Path(__file__).parents[3]
TUTORIAL = (ROOT / "docs/drill-tutorial.md").read_text()

pytestmark = [pytest.mark.provider("local", "kind"), pytest.mark.usefixtures("on_cluster")]


def test_from_init_to_a_double_charge_to_its_remedy(tmp_path, monkeypatch, capsys):
    def drill(*flags):
        code = main(["drill", "--seed=1", "--parallel=1", "--format=json", *flags])
        out, err = capsys.readouterr()
        assert out, err
        return code, {result["drill"]: result for result in json.loads(out)["results"]}

    monkeypatch.chdir(shutil.copytree(ROOT / "examples/drills/node", tmp_path / "node"))
    assert main(["drill", "--init", "cronjob.yaml"]) == 0
    shown = re.search(r"```text\n(Wrote .*?)```", TUTORIAL, re.DOTALL)[1].splitlines()
    assert set(shown) - {"..."} <= set(capsys.readouterr().out.splitlines())
    file, job = Path("drill.yaml"), Path("charge.mjs")
    fakes = yaml.safe_load(re.search(r"```yaml\n(fakes:\n.*?answers.*?)```", TUTORIAL, re.DOTALL)[1])
    written = yaml.safe_load(file.read_text())
    assert written["fakes"].keys() == fakes["fakes"].keys()
    file.write_text(yaml.safe_dump(written | fakes))

    code, results = drill("--only=lost-reply", "--at=2")
    assert code == 1
    assert 'after `POST /v1/charges {"invoice": 7, ' in results["lost-reply"]["summary"]
    assert [(line["kind"], line["found"]) for line in results["lost-reply"]["diff"]] == [("doubled", 2)]

    wrong, right = re.search(r"```diff\n-(.*)\n\+(.*)\n```", TUTORIAL).groups()
    job.write_text(job.read_text().replace(wrong.strip(), right.strip()))
    code, results = drill("--only=lost-reply,http-error")
    assert (code, [result["verdict"] for result in results.values()]) == (0, ["pass", "pass"]), results
