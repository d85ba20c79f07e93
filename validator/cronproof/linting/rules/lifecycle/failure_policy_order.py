"""A rule of `podFailurePolicy` that is meant to ignore disruptions never applies.

The first rule that matches wins. An evicted container is killed, and exits with 137 or 143. If an earlier
rule matches those codes, an eviction fails the run or uses up a try, and the rule for `DisruptionTarget` is
never reached. Nor does that rule match an eviction unless its `status` is `True`, which is the default.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, JOB, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath

HARM = Harm.MISTAKE
HELP = "put this rule first:\n  - action: Ignore\n    onPodConditions:\n      - type: DisruptionTarget"

_RULES = (*JOB, "podFailurePolicy", "rules")
_KILLED = (137, 143)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    catcher: int | None = None
    unmatched: KeyPath = ()
    for index, rule in enumerate(job.job.get("podFailurePolicy", EMPTY).get("rules", ())):
        codes, is_ignore = rule.get("onExitCodes"), rule.get("action") == "Ignore"
        if codes and not is_ignore and catcher is None:
            is_in = codes.get("operator") == "In"
            catcher = index if any((code in codes.get("values", ())) == is_in for code in _KILLED) else None
        statuses = {
            condition.get("status", "True"): number
            for number, condition in enumerate(rule.get("onPodConditions", ()))
            if is_ignore and condition.get("type") == "DisruptionTarget"
        }
        if statuses and "True" not in statuses:
            unmatched = unmatched or (*_RULES, index, "onPodConditions", min(statuses.values()), "status")
        elif statuses:
            if catcher is not None:
                yield Problem(
                    (*_RULES, catcher),
                    "this rule matches the exit code of an evicted Pod, so the later rule that ignores "
                    "disruptions never applies",
                )
            return
    if unmatched:
        message = "an evicted Pod has `DisruptionTarget` with the status True, so this rule never ignores one"
        yield Problem(unmatched, message, 'write:\n  status: "True"')
