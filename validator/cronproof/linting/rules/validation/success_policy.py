"""`successPolicy` breaks one of the API server's conditions.

It needs an Indexed Job, and its indexes and counts must be within `completions`.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath

HARM = Harm.REFUSAL
HELP = (
    "write, in an Indexed Job:\n  successPolicy:\n    rules:\n"
    '      - succeededIndexes: "0,2-3"\n        succeededCount: 2'
)

_INTERVAL = re.compile(r"\+?([0-9]{1,18})(?:-\+?([0-9]{1,18}))?")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if "successPolicy" not in job.job:
        return
    path = (*JOB, "successPolicy")
    if job.job.get("completionMode") != "Indexed":
        yield Problem(path, "`successPolicy` needs completionMode Indexed; the cluster refuses it")
    elif "completions" in job.job:
        for index, rule in enumerate(job.job["successPolicy"].get("rules", ())):
            yield from _rule_problems(rule, job.job["completions"], (*path, "rules", index))


def _rule_problems(rule: Mapping, completions: int, path: KeyPath) -> Iterator[Problem]:
    available = (
        _count_indexes(rule["succeededIndexes"], completions) if "succeededIndexes" in rule else completions
    )
    if available is None:
        message = f"indexes must be ascending, distinct and below {completions}; the cluster refuses these"
        yield Problem((*path, "succeededIndexes"), message)
    elif rule.get("succeededCount", 0) > max(available, 0):
        message = f"`succeededCount` is above the {available} indexes that can count; the cluster refuses it"
        yield Problem((*path, "succeededCount"), message)


def _count_indexes(text: str, completions: int) -> int | None:
    total, previous = 0, -1
    for item in text.split(",") if text else ():
        match = _INTERVAL.fullmatch(item)
        if not match:
            return None
        first, last = int(match[1]), int(match[2] or match[1])
        if first <= previous or last >= completions or (match[2] and first >= last):
            return None
        total, previous = total + last - first + 1, last
    return total
