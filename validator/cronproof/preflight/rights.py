"""Whether the job's ServiceAccount may do what its kubectl commands ask."""

import re
from collections.abc import Iterator
from typing import Any

from cronproof.kube.connection import unless_status
from cronproof.linting.rules.neighbours.missing_permission import is_granted
from cronproof.linting.runtime.kubectl import ALL_NAMESPACES, ApiRequest, calls_as_the_pod, requests_of
from cronproof.linting.runtime.launch import Launch
from cronproof.model.checks import CheckResult, ClusterCheck
from cronproof.preflight.candidate import Candidate
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.support.words import quoted

_API = "/apis/authorization.k8s.io/v1"


def check_rights(
    candidate: Candidate, reader: ClusterReader, launches: list[Launch]
) -> Iterator[ClusterCheck]:
    account, seen = f"the ServiceAccount {quoted(candidate.job.service_account)}", set()
    for launch in launches:
        for call in calls_as_the_pod(launch):
            requests, place = list(requests_of(call)), launch.place(call)
            if not requests:
                message = f"what kubectl{call.where} asks of the API server is not known before it runs"
                yield ClusterCheck("rights", "not made", message, place)
            for request in (each for each in requests if each not in seen):
                seen.add(request)
                result, reason = _verdict(request, candidate, reader)
                verb = {"passed": "may", "failed": "may not", "not made": "needs to"}[result]
                message = f"{account} {verb} {_words(request)}{f', and {reason}' if reason else ''}"
                yield ClusterCheck("rights", result, message, place)


def _words(request: ApiRequest) -> str:
    scope = {ALL_NAMESPACES: " across the cluster", "": "", None: ""}.get(
        request.namespace, f" in the namespace {request.namespace}"
    )
    return f"{request.verb} {request.resource}{f' {quoted(request.name)}' if request.name else ''}{scope}"


def _verdict(request: ApiRequest, candidate: Candidate, reader: ClusterReader) -> tuple[CheckResult, str]:
    coming = is_granted(request, candidate.job, candidate.beside)
    if coming:
        return "passed", ""
    status: Any = {"allowed": False}
    try:
        with unless_status(404):  # the namespace is yet to be made
            status = _review(request, candidate, reader)
            if not status["allowed"] and request.resource == "pods/exec":  # over a WebSocket it is a GET
                status = _review(request._replace(verb="get"), candidate, reader)
    except Forbidden as error:
        return "not made", str(error)
    grantors = re.findall(r'(\w*Role\w*) "([^"/]+)', status.get("reason", ""))
    if status["allowed"] and coming is False and any(candidate.coming(*each) for each in grantors):
        return "failed", "the files take this right away"
    if status["allowed"]:
        return "passed", ""
    if coming is None:
        return "not made", "its new binding names a role that is not among the files"
    if request.namespace is None:
        return "not made", "the namespace in which it does so is not known before it runs"
    return "failed", ""


def _review(request: ApiRequest, candidate: Candidate, reader: ClusterReader) -> Any:
    """A namespace's admin may ask about that namespace, but not about the cluster."""
    job = candidate.job
    namespace = "" if request.namespace == ALL_NAMESPACES else request.namespace or job.namespace
    resource, _, subresource = request.resource.partition("/")
    attributes = {"verb": request.verb, "group": request.group, "resource": resource}
    attributes |= {"subresource": subresource, "name": request.name or "", "namespace": namespace}
    spec = {
        "user": f"system:serviceaccount:{job.namespace}:{job.service_account}",
        "groups": [
            "system:authenticated",
            "system:serviceaccounts",
            f"system:serviceaccounts:{job.namespace}",
        ],
        "resourceAttributes": attributes,
    }
    scope = f"/namespaces/{job.namespace}/local" if namespace == job.namespace else "/"
    return reader.send("POST", f"{_API}{scope}subjectaccessreviews", body={"spec": spec})["status"]
