"""Which rules apply, how severely, and with what settings."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from cronproof.inputs.policies import policy_file
from cronproof.linting.findings import Severity
from cronproof.linting.rules import catalogue
from cronproof.model.problems import Harm, Problem

if TYPE_CHECKING:
    from cronproof.linting.context import Check

PROFILES = ("valid", "recommended", "strict")
DEFAULT_PROFILE = "recommended"


class Severities(Mapping[str, Severity]):
    """Of the rules that are on. A rule's module is imported only when it is asked for."""

    def __init__(self, profile: str, chosen: Mapping[str, Any]) -> None:
        self._by_harm, self._chosen = harm_severities(profile), chosen
        self._known: dict[str, Any] = dict(chosen)

    def __getitem__(self, rule: str) -> Severity:
        if rule not in self._known:
            self._known[rule] = self._by_harm[catalogue()[rule].harm]
        severity: Severity = self._known[rule]
        if not severity or str(severity) == "off":
            raise KeyError(rule)
        return severity

    def __iter__(self) -> Iterator[str]:
        return (rule for rule in {**catalogue(), **self._chosen} if rule in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def of(self, rule: str, problem: Problem) -> Severity | None:
        """The configuration decides, or else the problem's own harm, or else its rule's."""
        if problem.harm and rule not in self._chosen and (own := self._by_harm[problem.harm]) != "off":
            return own  # type: ignore[return-value]
        return self.get(rule)


class Policy(NamedTuple):
    severities: Severities
    custom_checks: Mapping[str, "Check"]
    named: frozenset[str]  # the rules that the configuration names
    is_thorough: bool
    thresholds: Mapping[str, int]
    kube_minor: int | None  # None if no version was given
    now: int
    allowed_registries: Sequence[str] = ()
    allowed_zones: Sequence[str] = ()
    required_labels: Sequence[str] = ()
    zone_for_fixes: str | None = None

    def checks(self, subject: str) -> list[tuple[str, "Check"]]:
        """A team's rule replaces a built-in one of its name, so that a new release cannot break the file."""
        checks = {name: check for name, check in _checks_of(subject) if name not in self.custom_checks}
        if subject == "team":
            checks |= self.custom_checks
        return [(name, check) for name, check in checks.items() if name in self.severities]

    def shows(self, rule: str, problem: Problem) -> bool:
        is_asked_for = self.is_thorough or rule in self.named
        return rule in self.severities and (
            problem.shown == "always" or (problem.shown == "strict" and is_asked_for)
        )


@cache
def _checks_of(subject: str) -> list[tuple[str, "Check"]]:
    return [
        (name, rule.check) for name, rule in catalogue().items() if rule.subject == subject and rule.check
    ]


@cache
def default_thresholds() -> dict[str, int]:
    return dict(policy_file("thresholds.yaml"))


@cache
def _profile(name: str) -> Any:
    return policy_file(f"profiles/{name}.yaml")


def harm_severities(profile: str) -> dict[Harm, str]:
    return {harm: _profile(profile)["severities"][harm.value] for harm in Harm}


def is_thorough(profile: str) -> bool:
    return bool(_profile(profile).get("isThorough"))
