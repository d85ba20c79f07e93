"""The default ServiceAccount's token is mounted.

The job then holds whatever anyone ever grants to that shared account. A job with an account of its own is
left alone, and so is one whose ServiceAccount is in view and turns the token off.
`--unsafe-fixes` does not turn it off for a job that shows any sign of calling the API.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.model.unit import UnitView
from cronproof.support.keypaths import mappings_at

HARM = Harm.EXPOSURE
HELP = (
    "add, in the Pod's spec, or give the job a ServiceAccount of its own:\n"
    "  automountServiceAccountToken: false"
)


_FIELD = "automountServiceAccountToken"
_CLIENTS = (
    r"(?i)kube|\bk8s\b(?!\.)|\b(?:oc|helm|flux|argo|velero|tkn)\b|(?:ose|origin)-cli|openshift/|in.?cluster"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.service_account == "default" and job.pod.get(_FIELD, True):
        yield Problem(
            (*POD, _FIELD),
            "the job gets an API token for the default ServiceAccount, which the whole namespace shares",
            fix=None
            if _FIELD in job.pod or _may_call_the_api(job, context.unit)
            else set_to((*POD, _FIELD), False),
            shown="always" if mounts_token(job, context.unit) else "never",
        )


def mounts_token(job: CronJob, unit: UnitView) -> bool:
    """The Pod's setting wins over its ServiceAccount's."""
    if _FIELD in job.pod:
        return bool(job.pod[_FIELD])
    account = unit.named("ServiceAccount", job.service_account)
    return not (account and account.manifest.get(_FIELD) is False)


def _may_call_the_api(job: CronJob, unit: UnitView) -> bool:
    bindings = unit.everywhere("RoleBinding") + unit.everywhere("ClusterRoleBinding")
    subjects = (subject for each in bindings for subject in mappings_at(each.manifest, "subjects"))
    texts = (str(each.spec.get(field)) for each in job.containers for field in ("image", "command", "args"))
    return any(subject.get("name") == "default" for subject in subjects) or any(
        re.search(_CLIENTS, text) for text in texts
    )
