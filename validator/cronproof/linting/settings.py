"""The policy for each file: the profile, then the configuration, then its overrides in order."""

from typing import Any, NamedTuple

from cronproof.inputs.config import Config
from cronproof.inputs.schema.releases import is_newer_than_known
from cronproof.linting.config import kube_minor
from cronproof.linting.custom import custom_check
from cronproof.linting.policy import (
    DEFAULT_PROFILE,
    Policy,
    Severities,
    default_thresholds,
    harm_severities,
    is_thorough,
)
from cronproof.linting.rules import catalogue, neighbours
from cronproof.model.problems import Harm
from cronproof.support.patterns import path_matcher


class Settings(NamedTuple):
    """Plain data, so that it can be sent to a worker. Flags win over the configuration."""

    config: Config
    now: int
    profile: str | None = None
    kube_version: str | None = None
    zone_for_fixes: str | None = None
    wants_excerpts: bool = True  # to make one, its whole document is searched for secrets
    wants_faults: bool = True  # only a baseline reads them


class Policies:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        data, folder = settings.config
        self._overrides = [
            (path_matcher(entry["paths"], folder), entry) for entry in data.get("overrides") or ()
        ]
        self._by_overrides: dict[tuple[bool, ...], Policy] = {}
        self.rule_names = frozenset((*catalogue(), *(data.get("customRules") or ())))
        self.kinds = frozenset(neighbours.KINDS)

    def for_file(self, *files: str) -> Policy:
        """An override applies to a rendered object if it names any of the files that define it."""
        applies = tuple(any(map(matches, files)) for matches, _ in self._overrides) if self._overrides else ()
        if applies not in self._by_overrides:
            sections = [
                entry for (_, entry), is_used in zip(self._overrides, applies, strict=True) if is_used
            ]
            self._by_overrides[applies] = self._build(_layered([self.settings.config.data, *sections]))
        return self._by_overrides[applies]

    def _build(self, chosen: dict[str, Any]) -> Policy:
        profile = self.settings.profile or chosen.get("profile", DEFAULT_PROFILE)
        team, custom = harm_severities(profile)[Harm.TEAM_RULE], chosen.get("customRules", {})
        severities = {name: team != "off" and rule.get("severity", team) for name, rule in custom.items()}
        version = self.settings.kube_version or chosen.get("kubeVersion")
        minor = kube_minor(version) if version else None
        if is_newer_than_known(minor):
            severities["unknown-field"] = "warning"
        return Policy(
            Severities(profile, severities | chosen.get("rules", {})),
            {name: custom_check(rule) for name, rule in custom.items()},
            frozenset(chosen.get("rules", ())),
            is_thorough(profile),
            default_thresholds() | chosen.get("thresholds", {}),
            minor,
            self.settings.now,
            chosen.get("allowedRegistries", ()),
            chosen.get("allowedZones", ()),
            chosen.get("requiredLabels", ()),
            self.settings.zone_for_fixes,
        )


def _layered(sections: list[dict[str, Any]]) -> dict[str, Any]:
    """Mappings merge; anything else is replaced."""
    chosen: dict[str, Any] = {}
    for section in sections:
        for key, value in section.items():
            if value is not None:
                chosen[key] = chosen.get(key, {}) | value if isinstance(value, dict) else value
    return chosen
