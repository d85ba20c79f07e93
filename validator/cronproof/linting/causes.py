"""One line of a template or a base can be at fault in many CronJobs. It is one cause, to be reported once."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from cronproof.linting.findings import Finding
from cronproof.linting.rules import HARMS, catalogue
from cronproof.model.problems import Harm, Problem
from cronproof.registry.reference import InvalidReference, parse_reference
from cronproof.support.keypaths import value_at
from cronproof.support.words import count, listing

_QUOTED = re.compile(r'`([^`]+)`|"([^"]+)"')


class Cause(NamedTuple):
    findings: list[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def key(self) -> tuple[str, str, str]:
        """Its file, object and field, which stay the same when lines move."""
        return _key(self.findings[0])

    @property
    def reach(self) -> str:
        """Such as "in 214 CronJobs of 3 environments". Empty for one CronJob."""
        if (
            len(self.findings) == 1
            or len(objects := {(each.target, each.object) for each in self.findings}) == 1
        ):
            return ""
        cronjobs = count(len(objects), "CronJob")
        environments = {each.environment for each in self.findings}
        if "" not in environments:
            return f"in {cronjobs} of {count(len(environments), 'environment')}"
        return f"in {cronjobs} of {count(len({each.target for each in self.findings}), 'target')}"


def _key(finding: Finding) -> tuple[str, str, str]:
    return finding.written_as[0] if finding.written_as else (finding.file, finding.object, finding.field)


def causes_of(findings: Iterable[Finding]) -> Sequence[Cause]:
    """In the order of their first findings."""
    causes: dict[object, Cause] = {}
    seen: Counter[object] = Counter()
    for finding in findings:
        key = (
            finding.rule,
            finding.severity,
            finding.source,
            _key(finding),
            finding.object != "" or finding.message,
        )
        # Two findings about one field of one object are two causes.
        seen[own := (key, finding.target, finding.object, finding.field)] += 1
        causes.setdefault((key, seen[own]), Cause([])).findings.append(finding)
    return list(causes.values())


def joined(findings: list[Finding]) -> list[Finding]:
    """One finding for what one edit mends: first within a job, then across jobs. It names all the rest."""
    findings = _joined_by(findings, lambda each: each.part_of)
    return _joined_by(
        findings, lambda each: (f"{each.mended_in} {each.message}", each.object) if each.mended_in else None
    )


def _joined_by(
    findings: list[Finding], part_of: Callable[[Finding], tuple[str, str] | None]
) -> list[Finding]:
    wholes: dict[object, list[tuple[Finding, str]]] = {}
    for number, each in enumerate(findings):
        whole, name = part_of(each) or (number, "")
        wholes.setdefault(whole, []).append((each, name))
    return [_as_one(parts) if parts[1:] else parts[0][0] for parts in wholes.values()]


def _as_one(parts: list[tuple[Finding, str]]) -> Finding:
    first, own_name = min(parts, key=lambda part: part[0].severity != "error")
    by_rule = {first.rule: (first, own_name)}
    for each, name in parts:
        by_rule.setdefault(each.rule, (each, name))
    messages = []
    for rule, (lead, lead_name) in by_rule.items():
        alike = dict.fromkeys(name for each, name in parts if each.rule == rule and name != lead_name)
        message = f"{lead.message} (the same goes for {listing(alike)})" if alike else lead.message
        messages.append(message if lead is first else f"{rule}: {message}")
    return first._replace(message=". The same edit mends ".join(messages))


def ranked(causes: Sequence[Cause]) -> list[Cause]:
    """By harm: what will not run, what will run wrongly, hardening, and then notes."""
    return sorted(causes, key=lambda cause: HARMS.index(harm_of(cause.first)))


def harm_of(finding: Finding) -> Harm:
    if finding.harm:
        return Harm(finding.harm)
    return catalogue()[finding.rule].harm if finding.rule in catalogue() else Harm.TEAM_RULE


def fault_of(rule: str, problem: Problem, manifest: dict[str, Any]) -> str:
    """What tells a fault from another of its rule at its field: a checksum, if the field has a value.

    It follows from the value, not from the wording of the message, which a later release may change.
    """
    path = problem.path
    value = value_at(manifest, path)
    if value is None or not path or rule == "plain-secret":
        return ""
    if isinstance(value, dict):  # other rules name a whole container or spec, where any edit would count
        is_small = path[-1] in ("resources", "capabilities", "requests", "limits")
        keys = (
            f"{key}{sorted(map(str, each)) if isinstance(each, dict | list) else ''}"
            for key, each in value.items()
        )
        value = " ".join(sorted(keys)) if is_small else ""
    elif path[-1] == "image" and not (rule in catalogue() and catalogue()[rule].harm == Harm.REFUSAL):
        # Each deployment changes the tag, and the digest is missing all the same.
        try:
            parse_reference(str(value))
        except InvalidReference:
            return "malformed"
        return ""
    text = str(value)
    if isinstance(value, list) or "\n" in text or not {"command", "args"}.isdisjoint(path):
        # A script is edited around its fault, so only the words of it that the message quotes count.
        quoted = {ticked or plain for ticked, plain in _QUOTED.findall(problem.message)}
        text = " ".join(sorted(word for word in quoted if word in text))
    return f"{zlib.crc32(text.encode(errors='replace')):08x}" if text else ""
