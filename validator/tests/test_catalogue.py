"""Every rule of the catalogue is seen to fire, and to stay quiet."""

import json
import os

import pytest
from lint_support import cronjob
from rule_cases import all_cases
from rule_cases.shapes import Files, Live

from cronproof.inputs.config import Config
from cronproof.inputs.source import Source, Unit
from cronproof.linting.rules import catalogue
from cronproof.linting.run import lint_units
from cronproof.linting.settings import Policies, Settings

CASES = all_cases()


def cases(kind):
    return [pytest.param(rule, case, id=rule) for rule, both in CASES.items() for case in both[kind]]


@pytest.fixture
def raised(findings, write, run, on_path):
    on_path("helm", "kustomize")

    def raised(case):
        if isinstance(case, Live):
            source = Source(
                "<cluster>/job", "cluster", json.dumps(cronjob(**case.changes)), lookups=case.lookups
            )
            policies = Policies(Settings(Config({}), 1_800_000_000, "strict"))
            return {
                found.rule
                for found in lint_units([Unit("<cluster>", "cluster", [source])], policies).findings
            }
        if not isinstance(case, Files):
            return {found.rule for found in findings(cronjob(**case))}
        for name, content in case.files.items():
            if content is None:
                os.mkfifo(name)
            else:
                write(name, *([content] if isinstance(content, str) else content))
        report = json.loads(run("lint", ".", "--profile", "strict", "--format", "json", *case.flags).out)
        return {found["rule"] for found in report["findings"]}

    return raised


@pytest.mark.parametrize(("rule", "case"), cases(0))
def test_the_rule_is_raised_alone(raised, rule, case):
    assert raised(case) == {rule}


@pytest.mark.parametrize(("rule", "case"), cases(1))
def test_a_near_miss_is_silent(raised, rule, case):
    assert raised(case) == set()


@pytest.mark.parametrize("rule", catalogue().values(), ids=list(catalogue()))
def test_every_rule_is_described_and_has_cases_of_both_kinds(rule):
    assert rule.summary.endswith(".")
    assert rule.reason
    assert rule.help
    firing, quiet = CASES.get(rule.name, ([], []))
    assert firing
    assert quiet
