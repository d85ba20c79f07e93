import csv
import json
import os
from collections import Counter
from pathlib import Path

import pytest
from lint_support import REMOVED, ROOT, cronjob

EXAMPLE = ROOT / "examples/gitops"
EXPECTED = ROOT.parent / "shared/repositories"


def test_the_inventory_in_each_format(write, run):
    write(
        "a.yaml",
        cronjob(),
        cronjob(
            meta={"name": "=cmd()", "namespace": REMOVED}, spec={"schedule": "@daily", "timeZone": REMOVED}
        ),
    )
    write("broken.yaml", "kind: CronJob\nspec: [")
    listed = json.loads(run("list", ".", "--format", "json").out)
    assert listed["cronjobs"][0] == {
        "name": "nightly-report",
        "namespace": "jobs",
        "target": "a.yaml",
        "schedule": "30 4 * * *",
        "zone": "Etc/UTC",
        "file": "a.yaml",
        "line": 1,
    }
    assert [(list(entry), entry["file"]) for entry in listed["unrendered"]] == [
        (["target", "file", "line", "reason", "blocks"], "broken.yaml")
    ]
    as_csv = run("list", ".", "--format", "csv")
    assert list(csv.reader(as_csv.out.splitlines()))[2][:5] == ["'=cmd()", "", "a.yaml", "@daily", ""]
    assert (
        as_csv.err.splitlines()[-1]
        == run("list", ".").out.splitlines()[-1]
        == "Incomplete: 1 definition or target went unchecked. The files hold 3 definitions in all."
    )
    assert run("list", ".", "--require-rendered").code == 2


def test_a_target_that_matches_nothing_is_an_error(run):
    ran = run("lint", EXAMPLE, "--target", "biling-staging")
    assert (ran.code, "did you mean `billing-staging`" in ran.err) == (2, True)


def test_explain_and_simulate_take_targets(run):
    explained = json.loads(run("explain", EXAMPLE, "--format", "json").out)["schedules"]
    assert Counter(each["target"] for each in explained) == {
        "billing-production": 2,
        "billing-staging": 1,
        "cleanup/production": 1,
        "cleanup/staging": 1,
    }
    played = json.loads(run("simulate", EXAMPLE, "--target", "*production", "--format", "json").out)[
        "cronjobs"
    ]
    assert len(played) == 3


@pytest.mark.parametrize("name", ["govuk-helm-charts", "osv.dev", "prs", "wps"])
def test_every_cronjob_of_a_public_repository_is_found(listed, name):
    checkout = Path(os.environ.get("CRONPROOF_REPOSITORIES", "/nowhere"), name)
    if not (checkout.is_dir() and EXPECTED.is_dir()):
        pytest.skip("needs ../shared/repositories, and a folder of their checkouts in CRONPROOF_REPOSITORIES")
    with (EXPECTED / f"{name}.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    fields = ("target",) if any("${" in row["name"] for row in rows) else ("target", "name", "schedule")
    expected, found = (
        Counter(tuple(row[field] for field in fields) for row in each)
        for each in (rows, listed(path=checkout).jobs)
    )
    assert expected - found == Counter()
