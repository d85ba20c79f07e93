"""What is wrong at a key path of a CronJob, and the edit that would mend it."""

from enum import StrEnum
from typing import Any, Literal, NamedTuple

from cronproof.support.keypaths import KeyPath

MAX_TRIED_FIXES = 100  # CronJobs in a run whose fixes are tried before they are offered


class Harm(StrEnum):
    """What a fault does, the worst first. Each profile gives each harm a severity."""

    REFUSAL = "refusal"  # the cluster refuses the CronJob, its Job or its Pod
    SILENT_LOSS = "silent-loss"  # a run loses work and reports success
    LEAK = "leak"  # a secret reaches a log
    FAILURE = "failure"  # every run fails, or runs with other settings than those written
    TEAM_RULE = "team-rule"  # a limit in the team's configuration is broken
    LIKELY_FAILURE = "likely-failure"  # runs fail, unless something out of view prevents it
    MISTAKE = "mistake"  # the job runs, but not as was meant
    OMISSION = "omission"  # a property that every production CronJob should state is absent
    EXPOSURE = "exposure"  # the job can do, or reveal, more than it needs to
    NOTE = "note"  # something could not be checked


class Edit(NamedTuple):
    """`set` writes `value` at `path`; `move` takes the entry to the path in `value`; `quote` quotes it.

    `respell` gives a scalar new text, which its aliases then share.
    """

    action: Literal["set", "move", "quote", "respell"]
    path: KeyPath
    value: Any = None


class Fix(NamedTuple):
    edit: Edit
    is_safe: bool = False  # it cannot alter how a valid job runs


# `strict`: harm is possible but not likely, so it is shown under that profile, or where the configuration
# names the rule. `never`: there is no harm, but an ignore that a user has for it is not called unused.
Shown = Literal["always", "strict", "never"]


class Problem(NamedTuple):
    """A rule's answer. `path` may name a key that is missing."""

    path: KeyPath
    message: str
    help: str = ""  # empty: the rule's own
    fix: Fix | None = None
    shown: Shown = "always"
    harm: Harm | None = None  # where it is worse than its rule's
    # What one edit mends together, and the name of this part of it. A job's problems with the same whole are
    # shown as one, whatever their rules.
    part_of: tuple[str, str] | None = None
    mended_in: str = ""  # a neighbour in which one edit mends it for every job that has it


Problems = list[tuple[str, Problem]]  # each with the name of its rule


def set_to(path: KeyPath, value: object, *, is_safe: bool = False) -> Fix:
    return Fix(Edit("set", path, value), is_safe)
