"""A rule of `podFailurePolicy` that ignores disruptions comes too late to apply.

The first rule that matches wins. An evicted container is killed, and exits with 137 or 143. If an earlier
rule matches those codes, an eviction fails the run or uses up a try, and the rule for `DisruptionTarget` is
never reached.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, JOB, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = "put this rule first:\n  - action: Ignore\n    onPodConditions:\n      - type: DisruptionTarget"

_KILLED = (137, 143)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    catcher = None
    for index, rule in enumerate(job.job.get("podFailurePolicy", EMPTY).get("rules", ())):
        codes, is_ignore = rule.get("onExitCodes"), rule.get("action") == "Ignore"
        if codes and not is_ignore and catcher is None:
            is_in = codes.get("operator") == "In"
            catcher = index if any((code in codes.get("values", ())) == is_in for code in _KILLED) else None
        conditions = [condition.get("type") for condition in rule.get("onPodConditions", ())]
        if is_ignore and "DisruptionTarget" in conditions:
            if catcher is not None:
                yield Problem(
                    (*JOB, "podFailurePolicy", "rules", catcher),
                    "this rule matches the exit code of an evicted Pod, so the later rule that ignores "
                    "disruptions never applies",
                )
            return
