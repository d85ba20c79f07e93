import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import pytest
import yaml

from alert_source.schedules import day_matches, month_matches
from cronproof import Schedule
from cronproof_e2e.commands import run
from harness.programs import promtool

ROOT = Path(__file__).resolve().parents[2]
TESTS = Path(__file__).parent / "promtool"


def load(path):
    return yaml.load(path.read_text(), yaml.CSafeLoader)


RULES = load(ROOT / "alerts/rules.yaml")["groups"][0]["rules"]
ALERTS = [rule for rule in RULES if "alert" in rule]
# The first alert depends on nothing after it, and promtool is three times as quick without the rest.
OVERDUE_RULES = RULES[: RULES.index(ALERTS[0]) + 1]


def promtool_test(folder, document, rules):
    (folder / "rules.json").write_text(json.dumps({"groups": [{"name": "cronproof", "rules": rules}]}))
    (folder / "test.json").write_text(json.dumps({**document, "rule_files": ["rules.json"]}))
    return run(promtool(), "test", "rules", folder / "test.json", check=False, timeout=800)


def only(document, *cases):
    def is_wanted(text):
        return any(f'cronjob="{case}"' in text for case in cases)

    (test,) = document["tests"]
    test["input_series"] = [one for one in test["input_series"] if is_wanted(one["series"])]
    test["promql_expr_test"] = [one for one in test["promql_expr_test"] if is_wanted(one["expr"])]
    assert len(test["promql_expr_test"]) >= len(cases)
    return document


@pytest.mark.parametrize("script", ["generate_alerts.py", "generate_alert_tests.py"])
def test_the_generated_files_are_current(script):
    subprocess.run([sys.executable, ROOT / "scripts" / script, "--check"], check=True)


@pytest.mark.parametrize("name", ["others", "suspended", "setups", "incidents", "exporter"])
def test_boundaries(name):
    assert "SUCCESS" in run(promtool(), "test", "rules", TESTS / f"{name}.yaml", timeout=800).stdout


@pytest.mark.parametrize(("name", "interval"), [("hours", "1m"), ("hours", "3m"), ("weekend", "5m")])
def test_overdue(tmp_path, name, interval):
    document = load(TESTS / f"overdue-{name}.yaml") | {"evaluation_interval": interval}
    done = promtool_test(tmp_path, document, OVERDUE_RULES)
    assert done.returncode == 0, done.stdout + done.stderr


def test_overdue_at_15_seconds_without_stale_markers_or_target_labels(tmp_path):
    cases = ["recovery-after-the-page", "suspended-while-overdue", "exporter-misses-a-success"]
    document = only(load(TESTS / "overdue-hours.yaml"), *cases, "edited-to-a-past-slot-that-fails")
    for one in document["tests"][0]["input_series"]:
        one["values"] = one["values"].replace("stale", "_")
        one["series"] = one["series"].replace(',instance="a0"', "")
    done = promtool_test(tmp_path, document | {"evaluation_interval": "15s"}, OVERDUE_RULES)
    assert done.returncode == 0, done.stdout + done.stderr


def test_overdue_in_other_setups(tmp_path):
    """Each job is scraped in one of these ways, beside a healthy namesake, and must page as it does alone."""
    cases = [
        "recovery-after-the-page",
        "never-succeeded",
        "never-started",
        "created-suspended",
        "manual-success",
    ]
    cases += [
        "edited-to-a-past-slot-that-fails",
        "deleted-and-created-again",
        "exporter-restarts-in-the-grace",
    ]
    document = only(load(TESTS / "overdue-hours.yaml"), *cases) | {"evaluation_interval": "3m"}
    (test,), (healthy,) = document["tests"], only(load(TESTS / "overdue-hours.yaml"), "healthy")["tests"]
    relabelled = 'namespace="monitoring",exported_namespace="{}"'.format
    setups = [
        ('namespace="ns",cluster="us"', 'namespace="ns",cluster="eu"'),
        (relabelled("ns"), relabelled("other")),
        (relabelled("ns") + ',k8s_cluster="us"', relabelled("ns") + ',k8s_cluster="eu"'),
    ]
    series, checks = [], []
    for number, (own, twin) in enumerate(setups):
        for case in cases:
            name, is_denied = f'cronjob="{case}-{number}"', number > 0  # as OpenShift denies it
            for labels, source, old in ((own, test, case), (twin, healthy, "healthy")):
                series += [
                    one
                    | {"series": one["series"].replace(f'namespace="ns",cronjob="{old}"', f"{labels},{name}")}
                    for one in source["input_series"]
                    if f'cronjob="{old}"' in one["series"]
                    and not (is_denied and "_created{" in one["series"])
                ]
            checks += [
                one | {"expr": one["expr"].replace(f'cronjob="{case}"', name)}
                for one in test["promql_expr_test"]
                if f'cronjob="{case}"' in one["expr"]
            ]
    labels = ['{namespace="ns",cluster="us"}', '{namespace="ns"}', '{namespace="ns",k8s_cluster="us"}']
    named = {
        "expr": "group without (__name__, alertname, alertstate, severity, cronjob) (ALERTS)",
        "eval_time": "6h",
    }
    checks.append(named | {"exp_samples": [{"labels": one, "value": 1} for one in labels]})
    test |= {"input_series": series, "promql_expr_test": checks}
    done = promtool_test(tmp_path, document, OVERDUE_RULES)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    "days",
    [
        "1,15 * *",
        "9-22 * *",
        "*/2 */3 *",
        "* * 1-5",
        "* * SAT,sun",
        "13 * fri",
        "* 2,nov-dec *",
        "1-7 jan-mar *",
    ],
)
def test_the_day_patterns_agree_with_the_schedule_engine(days):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    slots = set(islice(Schedule(f"0 0 {days}").after(start - timedelta(minutes=1)), 365))
    for day in (start + timedelta(days=number) for number in range(365)):
        label = f"1{day:%m%d%w} {days}"
        matches = all(re.fullmatch(pattern.strip("`"), label) for pattern in (day_matches(), month_matches()))
        assert matches == (day in slots), label


def test_the_exporters_rules_have_every_alert_that_is_not_about_kube_state_metrics():
    rules = load(ROOT / "alerts/exporter-rules.yaml")["groups"][0]["rules"]
    names = {rule["alert"] for rule in rules if "alert" in rule}
    assert names == {rule["alert"] for rule in ALERTS} - {"CronJobRulesBlind", "CronJobCannotBeJudged"}


def test_the_cases_catch_rules_that_have_no_memory(tmp_path):
    forgetful = [rule for rule in OVERDUE_RULES if rule.get("record") != "cronproof:remembered_slot"]
    document = only(load(TESTS / "overdue-hours.yaml"), "failing-every-run") | {"evaluation_interval": "5m"}
    done = promtool_test(tmp_path, document, forgetful)
    assert done.returncode == 1
    assert "failing-every-run" in done.stdout + done.stderr


def test_each_alert_has_a_runbook_a_test_a_row_in_the_docs_and_can_be_skipped():
    names = [rule["alert"] for rule in ALERTS]
    assert sorted(re.findall(r"^## (CronJob\w+)$", (ROOT / "docs/runbooks.md").read_text(), re.M)) == sorted(
        names
    )
    tested = "".join(
        (TESTS / f"{name}.yaml").read_text() for name in ("others", "suspended", "setups", "incidents")
    )
    assert set(re.findall(r'alertname[:=][ "](\w+)(?:\n +exp_alerts|",cronjob)', tested)) == set(names)
    assert set(re.findall(r"^\| `(CronJob\w+)` \|", (ROOT / "docs/alerts.md").read_text(), re.M)) == set(
        names
    )
    schema = json.loads((ROOT / "charts/cronjobs/values.schema.json").read_text())
    assert sorted(schema["properties"]["alerts"]["properties"]["skip"]["items"]["enum"]) == sorted(names)


def test_each_public_series_is_documented():
    page = (ROOT / "docs/alerts.md").read_text()
    public = [rule["record"] for rule in RULES if rule.get("record", "").startswith("cronjob:")]
    assert [name for name in public if f"`{name}`" not in page] == []
