"""Writes the rule files: for kube-state-metrics from rules/*.yaml, in the order of their names, and for
`cronproof exporter` from exporter.yaml. Each has a cluster-wide copy and one for the chart.

Every selector is scoped, so that each copy reads only its own jobs and its own records, and a scraped series
gets its namespace back from `exported_namespace`. Beside the words of constants.py:
  ANY          leaves the selector after it as it is
  CAUSES       in a description, what is known to have gone wrong
  CYCLES       the table of schedules that repeat, from schedules.py
  SCRAPED      says that the `cronjob:` series after it is the exporter's, not a record
  _WORDS       below, are those that differ between the copies
  only         `cluster` or `chart`: the rule is in that copy alone
  why          becomes a comment
  page         the alert is critical, or has the job's own severity; the others are warnings
  unwatched    the alert is not subject to `cronproof:ignored` or `cronproof:watched`
`cronjob:` series are public and `cronproof:` ones are internal. Each rule reads what the rules above it
wrote in this evaluation, and what it and those below it wrote in the last one.

A selector costs the same whatever is done with its result, so a rule first records the few CronJobs or Jobs
that need attention, and later rules read that. benchmarks/alerts.py shows the effect of a change.
"""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import yaml

from alert_source.constants import CONSTANTS
from alert_source.dashboard import dashboard
from alert_source.schedules import cycles
from cronproof_alerts.series import CAUSE_FINDING, CLUSTER_LABELS

SOURCE = Path(__file__).resolve().parent
ROOT = SOURCE.parents[1]
GENERATED = "# Generated from alerts/alert_source by `make generate`.\n"
CLUSTER_HEADER = f"""\
# Alerts for every CronJob in a cluster, from {{source}}. See docs/alerts.md.
# The rules depend on their order, so keep them in one group.
{GENERATED}groups:
  - name: {{group}}
    rules:
"""
CHART_HEADER = f"{GENERATED}# templates/_alerts.tpl fills in the words between double underscores.\nrules:\n"

Rule = dict[str, Any]
Copy = Literal["cluster", "chart"]

_WORDS: dict[Copy, dict[str, object]] = {
    "cluster": {
        **dict.fromkeys(("MINE", "ROUTING", "WATCHING", "OR_SURE_SLOT", "UNLESS_BOUNDED"), ""),
        "SETTING": CONSTANTS["KEY"],
    },
    "chart": {
        "MINE": "and on (namespace, cronjob) cronjob:grace:seconds",
        "ROUTING": "__ROUTING__",
        "WATCHING": "watches=~__WATCHES__",
        "OR_SURE_SLOT": f"or on ({CONSTANTS['KEY']}) cronproof:sure_slot",
        "UNLESS_BOUNDED": f"unless on ({CONSTANTS['KEY']}) "
        "(cronproof:schedule_since and on (schedule, timezone) cronproof:longest_gap)",
        "SETTING": CONSTANTS["NAME"],
    },
}
_ROUTED = "(\n{}\n)\n* on (NAME) group_left (ROUTING) cronproof:watched"
# What limits an alert to the jobs that its copy answers for.
_OWN_JOBS = {
    "cluster": "(\n{}\n)\nunless on (KEY) cronproof:ignored",
    "chart": _ROUTED.format("({})\n  unless on (KEY) cronproof:ignored"),
}
_OWN_JOBS_OF_EXPORTER = {"cluster": "(\n{}\n)\nunless on (NAME) cronproof:released", "chart": _ROUTED}
_SELECTOR = re.compile(
    r"(?:(?P<function>timestamp|last_over_time)\()?(?P<any>ANY |SCRAPED )?"
    r"\b(?P<metric>(?:kube_(?:cronjob|job|pod|namespace)_|cronjob_items_|cronjob:|cronproof:|cronproof_finding)[\w:]*)"
    r"(?:\{(?P<matchers>(?:[^}\"`]|\"[^\"]*\"|`[^`]*`)*)\})?(?(function)(?P<range>\[\w+\])?\))"
)


def scoped(match: re.Match[str], copy: Copy) -> str:
    metric = match["metric"]

    def selector(*scope: str) -> str:
        matchers = ", ".join(filter(None, [*scope, match["matchers"]]))
        text = metric + (f"{{{matchers}}}" if matchers else "")
        return f"{match['function']}({text}{match['range'] or ''})" if match["function"] else text

    if match["any"] == "ANY ":
        return selector()
    if ":" in metric and not match["any"]:
        return selector('cronproof_release=""' if copy == "cluster" else "cronproof_release=__RELEASE__")
    text = selector()
    if copy == "chart":
        own = selector("namespace=__NAMESPACE__", 'exported_namespace=""')
        text = f"{own} or {selector('exported_namespace=__NAMESPACE__')}"
    for label in ("namespace", "pod") if metric.startswith("kube_pod_") else ("namespace",):
        text = f'label_replace({text}, "{label}", "$1", "exported_{label}", "(.+)")'
    if copy == "chart" and metric.startswith("kube_cronjob_"):
        return f"({text} and on (namespace, cronjob) cronjob:grace:seconds{{cronproof_release=__RELEASE__}})"
    return text


def expression(rule: Rule, copy: Copy) -> str:
    text = rule["expr"].strip()
    if "alert" in rule and not rule.get("unwatched"):
        text = rule.get("own_jobs", _OWN_JOBS)[copy].format(textwrap.indent(text, "  "))
    repeating = "\nor ".join(
        f"{seconds} * group by (KEY) (cronproof:stale_by{{{matcher}}})" for seconds, matcher in cycles()
    )
    words = CONSTANTS | _WORDS[copy]
    text = re.sub(
        r"\b[A-Z_]+\b", lambda word: str(words.get(word[0], word[0])), text.replace("CYCLES", repeating)
    )
    return re.sub(r"(?m) +$", "", _SELECTOR.sub(lambda match: scoped(match, copy), text)).strip()


def causes(*, is_exported: bool) -> str:
    """As a label, a new cause would make a new alert. So the text looks it up."""
    labels = [*CLUSTER_LABELS, "namespace", "cronjob"]
    metric = f"cronproof:finding{{finding='{CAUSE_FINDING}'," if is_exported else "cronproof:cause{"
    query = f"group by (reason) ({metric}{','.join(f'{name}=%q' for name in labels)}}})"
    # In vmalert, `$labels.name` is nil for a label that is absent.
    values = " ".join(f'(index $labels "{name}")' for name in labels)
    found = f'printf "{query}" {values} | query'
    return f'{{{{ range {found} }}}} Cause: {{{{ . | label "reason" }}}}.{{{{ end }}}}'


def alert_lines(rule: Rule, copy: Copy) -> Iterator[str]:
    if "for" in rule:
        yield f"for: {rule['for']}"
    # In the chart, a page takes its severity from the job's series.
    if copy == "cluster" or not rule.get("page"):
        yield f"labels:\n  severity: {'critical' if rule.get('page') else 'warning'}"
    # With equal labels, one file's "resolved" would end the other's alert in Alertmanager.
    if copy == "cluster" and "own_jobs" in rule:
        yield "  source: exporter"
    description = rule["description"].replace("CAUSES", causes(is_exported="own_jobs" in rule))
    if description[0].islower():
        description = "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} " + description
    yield "annotations:"
    yield f"  summary: {rule['summary']}"
    yield f"  description: {json.dumps(description)}"
    yield f"  runbook: docs/runbooks.md#{rule['alert'].lower()}"


def rule_text(rule: Rule, copy: Copy) -> str:
    kind = "alert" if "alert" in rule else "record"
    body = [f"expr: |\n{textwrap.indent(expression(rule, copy), '  ')}"]
    body += alert_lines(rule, copy) if kind == "alert" else []
    comment = textwrap.wrap(rule.get("why", ""), 104, initial_indent="# ", subsequent_indent="# ")
    return "\n".join([*comment, f"- {kind}: {rule[kind]}", textwrap.indent("\n".join(body), "  ")]) + "\n"


def rules_text(source: list[Rule], copy: Copy) -> str:
    return "\n".join(rule_text(rule, copy) for rule in source if rule.get("only", copy) == copy)


def exporter_rules(others: list[Rule]) -> Iterator[Rule]:
    """An alert takes what it does not state from its namesake, and by default shows a finding."""
    namesakes = {rule["alert"]: rule for rule in others if "alert" in rule}
    for rule in yaml.safe_load((SOURCE / "exporter.yaml").read_bytes()):
        if name := rule.get("alert"):
            finding = f'max by (KEY, reason) (cronproof:finding{{finding="{name}"}})'
            rule = namesakes[name] | {"why": "", "expr": finding} | rule
        yield rule | {"own_jobs": _OWN_JOBS_OF_EXPORTER}


def outputs() -> dict[Path, str]:
    rules = [
        rule for path in sorted(SOURCE.glob("rules/*.yaml")) for rule in yaml.safe_load(path.read_bytes())
    ]
    texts = {"dashboard.json": (dashboard(), dashboard())}
    for name, source, group, content in (
        ("rules.yaml", "kube-state-metrics", "cronproof", rules),
        ("exporter-rules.yaml", "`cronproof exporter`", "cronproof-exporter", list(exporter_rules(rules))),
    ):
        cluster = textwrap.indent(rules_text(content, "cluster"), " " * 6)
        header = CLUSTER_HEADER.format(source=source, group=group)
        texts[name] = header + cluster, CHART_HEADER + rules_text(content, "chart")
    folders = (ROOT / "alerts", ROOT / "charts/cronjobs/files")
    return {
        folder / name: text
        for name, pair in texts.items()
        for folder, text in zip(folders, pair, strict=True)
    }
