"""The object is not a `batch/v1` `CronJob` that kubectl can reach.

`batch/v1beta1` was removed in Kubernetes 1.25. Kinds are case-sensitive. kubectl reads a List, but not a bare
array or a List inside a List.
"""

from collections.abc import Iterator
from typing import Any

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.objects import holds_cronjob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = "write:\n  apiVersion: batch/v1\n  kind: CronJob"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    version, kind = job.manifest.get("apiVersion"), job.manifest.get("kind")
    if version == "batch/v1beta1":
        message = "batch/v1beta1 was removed in Kubernetes 1.25; no current cluster serves it"
        yield Problem(("apiVersion",), message, fix=set_to(("apiVersion",), "batch/v1", is_safe=True))
    elif version != "batch/v1":
        found = f"the apiVersion is {quoted(version)}" if version else "`apiVersion` is missing"
        yield Problem(("apiVersion",), f"{found}; clusters serve CronJobs only as batch/v1")
    if kind != "CronJob":
        found = f"the kind is {quoted(kind)}" if kind else "`kind` is missing"
        yield Problem(("kind",), f"{found}; the cluster knows this object only as CronJob")


def check_other(node: Any) -> Problem | None:
    """For a document, or an item of a List, that is not itself a CronJob."""
    if not holds_cronjob(node):
        if isinstance(node, dict) and "apiVersion" in node and holds_cronjob(node.get("items")):
            found = f"is {quoted(str(node['kind']))}" if "kind" in node else "is missing"
            message = f"`items` holds a CronJob, but the kind {found}; kubectl reads them only from a List"
            return Problem((), message, "write:\n  apiVersion: v1\n  kind: List")
        return None
    return Problem(
        (),
        "kubectl cannot read a bare array, or a List inside a List",
        "put the objects in one List, or separate them with `---`:\n"
        "  apiVersion: v1\n  kind: List\n  items: [...]",
    )
