"""Whether the API server admits the CronJob, its Job and its Pod, by dry runs."""

import re
from collections.abc import Iterator
from copy import deepcopy

from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError
from cronproof.linting.neighbours import enforced_level
from cronproof.linting.rules.neighbours.enforced_pod_security import refusals
from cronproof.model.checks import CheckName, ClusterCheck
from cronproof.model.cronjob import JOB, POD, SPEC
from cronproof.model.references import references_of
from cronproof.model.runs import Object
from cronproof.preflight.candidate import Candidate, in_namespace
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.preflight.quota import busy
from cronproof.support.keypaths import mapping_at
from cronproof.support.words import quoted

_DRY_RUN = {"dryRun": "All", "fieldValidation": "Strict"}
_PATHS = {"cronjob": SPEC, "job": JOB, "pod": POD}
_TITLES = {"cronjob": "CronJob", "job": "Job", "pod": "Pod"}
_NAMED_IN_POD = {
    "ServiceAccount": ("serviceAccountName", "serviceAccount"),
    "PriorityClass": ("priorityClassName",),
    "RuntimeClass": ("runtimeClassName",),
}


def check_admission(candidate: Candidate, reader: ClusterReader, pod: Object) -> Iterator[ClusterCheck]:
    job = candidate.job
    if not candidate.is_live:
        written = in_namespace(candidate.origin.manifest, job.namespace)
        yield _dry_run("cronjob", written, candidate, reader)
    name = f"{job.name}-00000000"  # as long as the controller's names
    template = mapping_at(job.spec, "jobTemplate")
    made = {"apiVersion": "batch/v1", "kind": "Job", **template}
    made["metadata"] = mapping_at(template, "metadata") | {"name": name, "namespace": job.namespace}
    yield _dry_run("job", made, candidate, reader)
    labels = job.pod_labels | {"job-name": name, "batch.kubernetes.io/job-name": name}
    metadata = job.pod_metadata | {"name": f"{name}-check", "namespace": job.namespace, "labels": labels}
    made = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod}
    answer = _dry_run("pod", made, candidate, reader)
    # A dry run knows only the labels that the namespace has now.
    problem = next(refusals(job, candidate.beside), None) if answer.result != "failed" else None
    yield ClusterCheck("pod", "failed", problem.message, problem.path) if problem else answer


def admissible_pod(candidate: Candidate, absent: set[tuple[str, str]]) -> Object:
    """The Pod's spec without the account and classes that are not there, which would hide other refusals."""
    pod = deepcopy(candidate.job.pod)
    for kind, name, *_ in references_of(candidate.job):
        for field in _NAMED_IN_POD.get(kind, ()) if (kind, name) in absent else ():
            pod.pop(field, None)
    return pod


def _dry_run(name: CheckName, manifest: Object, candidate: Candidate, reader: ClusterReader) -> ClusterCheck:
    title, path, namespace = _TITLES[name], _PATHS[name], candidate.job.namespace
    try:
        _submit(f"{name}s", manifest, reader)
    except Forbidden as error:
        return ClusterCheck(name, "not made", f"{error}, even as a dry run", path)
    except ApiError as error:
        if error.status == 404 and candidate.coming("Namespace", namespace):
            message = f"the namespace {quoted(namespace)} is yet to be made; make it, and check again"
            return ClusterCheck(name, "not made", message, path)
        if error.status in (401, 429) or "does not support dry run" in error.reason:
            return ClusterCheck(name, "not made", error.reason, path)
        reason = re.sub(r'^[\w.]+ "[^"]*" is (forbidden|invalid): ', "", error.reason)
        level = re.match(r'violates PodSecurity "(\w+)', reason)
        if level and enforced_level(candidate.beside) not in (None, level[1]):
            message = f"the namespace enforces `{level[1]}` until its new label is applied; check again then"
            return ClusterCheck(name, "not made", message, path)
        quota = re.match(r"(?:exceeded|failed) quota: ([-\w.]+)", reason)
        if quota and name != "cronjob" and candidate.coming("ResourceQuota", quota[1]):
            message = f"only the quota {quoted(quota[1])} refuses the {title}, and the files replace it"
            return ClusterCheck(name, "passed", message, path)
        if quota and "must specify" in reason and candidate.beside.objects("LimitRange"):
            message = f"only the quota {quoted(quota[1])} refuses the {title}, and the files bring defaults"
            return ClusterCheck(name, "passed", message, path)
        if "exceeded quota" in reason and candidate.is_running:
            return busy(reason)._replace(name=name)
        return ClusterCheck(name, "failed", f"the cluster refuses the {title}: {reason}", path)
    return ClusterCheck(name, "passed", f"the cluster admits the {title}", path)


def _submit(kind: str, manifest: Object, reader: ClusterReader) -> None:
    """A CronJob that is there already is replaced, because a quota would count a new one again."""
    url, name = collection(kind, manifest["metadata"]["namespace"]), manifest["metadata"].get("name")
    exists = kind == "cronjobs" and re.fullmatch(r"[-\w.]+", str(name)) and reader.exists(f"{url}/{name}")
    reader.send(
        "PUT" if exists else "POST", f"{url}/{name}" if exists else url, query=_DRY_RUN, body=manifest
    )
