"""The template sets a selector, or a Pod label that the Job controller owns.

Each Job gets a selector and labels of its own. With one of those labels in the template, the CronJob is
accepted and then every Job is refused.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, JOB_LABELS, POD_METADATA, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.REFUSAL
HELP = "remove it, and label the Pods with a key of your own:\n  labels:\n    app.kubernetes.io/name: my-job"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if "selector" in job.job:
        yield Problem(
            (*JOB, "selector"), "`selector` is generated for each Job; the cluster refuses one here"
        )
    if job.job.get("manualSelector"):
        yield Problem(
            (*JOB, "manualSelector"), "`manualSelector` cannot be true in a CronJob; the cluster refuses it"
        )
    for label in job.pod_labels:
        if label in JOB_LABELS:
            yield Problem(
                (*POD_METADATA, "labels", label),
                f"the label `{label}` belongs to the Job controller; "
                "the CronJob is accepted, but no Job is ever created",
            )
