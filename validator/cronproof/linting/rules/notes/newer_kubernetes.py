"""The Kubernetes version is newer than any that this release of cronproof knows.

CronJobs are checked as for the newest known version. A field that cronproof does not know may be a new one,
so `unknown-field` is only a warning, and no fix touches it. The note appears once in a run.
"""

from collections.abc import Iterator

from cronproof.inputs.schema.releases import NEWEST_MINOR, is_newer_than_known
from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem

HELP = "upgrade cronproof, or ask the cluster itself:\n  kubectl apply --dry-run=server --filename FILE"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if is_newer_than_known(context.policy.kube_minor):
        yield Problem(
            ("apiVersion",),
            f"cronproof knows Kubernetes up to 1.{NEWEST_MINOR}, so what 1.{context.policy.kube_minor} adds "
            "or refuses was not checked, and unknown fields are only warnings",
        )
