"""`podFailurePolicy` breaks one of the API server's conditions.

It needs `restartPolicy: Never`. Each rule has exactly one matcher, and exit codes are ascending and distinct.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, JOB, POD, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = """write, with restartPolicy Never:
  podFailurePolicy:
    rules:
      - action: FailJob
        onExitCodes: {operator: In, values: [65, 78]}"""


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if "podFailurePolicy" not in job.job:
        return
    if job.restarts_in_place:
        yield Problem(
            (*POD, "restartPolicy"),
            "`podFailurePolicy` needs restartPolicy Never; the cluster refuses it with OnFailure",
            "write:\n  restartPolicy: Never",
        )
    if job.job.get("podReplacementPolicy") == "TerminatingOrFailed":
        yield Problem(
            (*JOB, "podReplacementPolicy"),
            "with `podFailurePolicy`, the cluster accepts only podReplacementPolicy Failed",
            "write:\n  podReplacementPolicy: Failed",
        )
    for index, rule in enumerate(job.job["podFailurePolicy"].get("rules", ())):
        for place, fault in _faults(rule, job):
            yield Problem(
                (*JOB, "podFailurePolicy", "rules", index, *place), f"{fault}; the cluster refuses it"
            )


def _faults(rule: Mapping, job: CronJob) -> Iterator[tuple[KeyPath, str]]:
    if ("onExitCodes" in rule) == bool(rule.get("onPodConditions")):
        yield (), "a rule needs exactly one of `onExitCodes` and `onPodConditions`"
    if rule.get("action") == "FailIndex" and "backoffLimitPerIndex" not in job.job:
        yield ("action",), "FailIndex needs `backoffLimitPerIndex`"
    codes = rule.get("onExitCodes", EMPTY)
    values = codes.get("values", [])
    if values != sorted(set(values)):
        yield (
            ("onExitCodes", "values"),
            f"exit codes must be ascending and distinct, as in {sorted(set(values))}",
        )
    if codes.get("operator") == "In" and 0 in values:
        yield ("onExitCodes", "values"), "exit code 0 is a success and cannot be used with In"
    names = [container.name for container in job.containers]
    if "containerName" in codes and (name := codes["containerName"]) not in names:
        yield ("onExitCodes", "containerName"), f"no container is named {quoted(name)}"
