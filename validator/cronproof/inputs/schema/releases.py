"""What each Kubernetes release has, from policies/schemas/releases.json.

A release is named by its minor version. None stands for a cluster whose version is not known: it is taken to
be the newest, but to keep the fields whose gates are off.
"""

from typing import Any, NamedTuple

from cronproof.inputs.policies import policy_file

_RELEASES: dict[str, Any] = policy_file("schemas/releases.json")

OLDEST_MINOR: int = _RELEASES["oldest"]
NEWEST_MINOR: int = _RELEASES["newest"]


class FieldHistory(NamedTuple):
    """Of one field."""

    added: int = OLDEST_MINOR
    removed: int | None = None
    gate: str | None = None

    def exists_in(self, minor: int) -> bool:
        return self.added <= minor and (self.removed is None or minor < self.removed)

    @property
    def first_honoured(self) -> int | None:
        """With the default feature gates. None if no release does."""
        on_since = _RELEASES["gates"][self.gate] if self.gate else self.added
        return max(self.added, on_since) if on_since and self.exists_in(max(self.added, on_since)) else None


def is_at_least(minor: int | None, wanted: int) -> bool:
    return (minor or NEWEST_MINOR) >= wanted


def is_newer_than_known(minor: int | None) -> bool:
    return is_at_least(minor, NEWEST_MINOR + 1)


def is_on(gate: str, minor: int | None) -> bool:
    """By default."""
    on_since = _RELEASES["gates"][gate]
    return on_since is not None and is_at_least(minor, on_since)


def field_histories() -> dict[str, FieldHistory]:
    """By `Type.field`, for the fields that not every release honours."""
    return {field: FieldHistory(**facts) for field, facts in _RELEASES["fields"].items()}


def values_after(minor: int | None) -> list[tuple[str, str]]:
    """The `Type.field` and the value of each choice that only a later release has."""
    later = (entry for entry, added in _RELEASES["values"].items() if not is_at_least(minor, added))
    return [(entry.partition("=")[0], entry.partition("=")[2]) for entry in later]
