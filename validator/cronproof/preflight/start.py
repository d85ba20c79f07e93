"""Pods that prove the pull, the mounts and the environment, and cannot run the job.

Each container's command is a path that does not exist. The runtime looks for the command last, so an error
that names that path shows that all else has worked.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError
from cronproof.model.checks import ClusterCheck
from cronproof.model.cronjob import POD, Container
from cronproof.model.runs import ORDINARY_WAITS, Object
from cronproof.preflight.candidate import Candidate
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.support.keypaths import KeyPath, list_at, mapping_at, mappings_at, value_at
from cronproof.support.words import duration, quoted

LABEL = "cronproof/preflight"
_POLL_SECONDS = 0.3
# These run something, take traffic, or are allowed only in an init container.
_DROPPED = ("args", "lifecycle", "livenessProbe", "readinessProbe", "startupProbe", "ports", "restartPolicy")
_DROPPED_FROM_POD = ("initContainers", "hostname", "subdomain", "readinessGates")
_KINDS = {"secret": "Secret", "configMap": "ConfigMap"}


def check_start(
    candidate: Candidate, reader: ClusterReader, pod: Object, absent: set[tuple[str, str]], timeout: int
) -> Iterator[ClusterCheck]:
    """An init container gets a Pod of its own, because its failure would hold back all that follow it."""
    job = candidate.job
    if job.is_windows:
        yield ClusterCheck("start", "not made", "Windows containers are not supported", POD)
        return
    alone = [each for each in job.containers if each.is_init and not each.is_sidecar]
    for group in (*([each] for each in alone), [each for each in job.containers if each not in alone]):
        command = f"/cronproof-preflight-{secrets.token_hex(8)}"
        manifest = _harmless_pod(candidate, _detached(pod, absent, group[0].name), group, command, timeout)
        try:
            outcomes = _outcomes(reader, manifest, command, timeout)
        except (Forbidden, ApiError) as error:
            yield ClusterCheck("start", "not made", f"no Pod could be tried: {error}", POD)
            return
        lacking = [name for each in mappings_at(pod, "imagePullSecrets") if (name := each.get("name"))]
        coming = [name for name in lacking if ("Secret", name) in absent and candidate.coming("Secret", name)]
        for container in group:
            subject, cause = f"the container {quoted(container.name)}", outcomes[container.name]
            if not cause:
                message = f"{subject} has its image, mounts and environment"
                yield ClusterCheck("start", "passed", message, container.path)
            elif coming and "Pull" in cause:
                message = f"{subject} needs the pull secret {quoted(coming[0])}, which is yet to be deployed"
                yield ClusterCheck("start", "not made", message, container.path)
            else:
                image = container.spec.get("image", "")
                message = f"{subject}, of the image {quoted(image, 200)}, cannot start: {cause}"
                yield ClusterCheck("start", "failed", message, container.path)


def _detached(node: Any, absent: set[tuple[str, str]], container: str, field: str = "") -> Any:
    """A copy that depends on nothing which the trial's Pod lacks.

    Secrets and ConfigMaps that are not there become optional, and such claims become empty folders. Each
    `resourceFieldRef` names `container`, as the one that it named may be in another Pod.
    """
    if isinstance(node, list):
        return [_detached(each, absent, container, field) for each in node]
    if not isinstance(node, dict):
        return node
    if field == "resourceFieldRef":
        return node | {"containerName": container}
    if ("PersistentVolumeClaim", mapping_at(node, "persistentVolumeClaim").get("claimName")) in absent:
        return {"name": node.get("name"), "emptyDir": {}}
    kind = _KINDS.get(field.removesuffix("Ref").removesuffix("Key"))
    is_absent = (kind, node.get("name", node.get("secretName"))) in absent
    copied = {key: _detached(value, absent, container, key) for key, value in node.items()}
    return copied | {"optional": True} if is_absent else copied


def _harmless_pod(
    candidate: Candidate, pod: Object, group: list[Container], command: str, timeout: int
) -> Object:
    """It has none of the job's labels, so that no Service selects it and no controller adopts it."""

    def harmless(path: KeyPath) -> Object:
        spec = value_at(pod, path[len(POD) :])
        return {key: value for key, value in spec.items() if key not in _DROPPED} | {"command": [command]}

    job = candidate.job
    spec = {key: value for key, value in pod.items() if key not in _DROPPED_FROM_POD}
    spec |= {"containers": [harmless(each.path) for each in group], "restartPolicy": "Never"}
    spec |= {"activeDeadlineSeconds": timeout + 60, "terminationGracePeriodSeconds": 1}
    account = candidate.coming("ServiceAccount", job.service_account)
    if account and not spec.get("imagePullSecrets"):
        spec["imagePullSecrets"] = list_at(account.manifest, "imagePullSecrets")
    metadata: Object = {"generateName": f"{job.name}-preflight-", "namespace": job.namespace}
    metadata |= {"labels": {LABEL: job.name}, "annotations": job.pod_metadata.get("annotations", {})}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def _outcomes(reader: ClusterReader, manifest: Object, command: str, timeout: int) -> dict[str, str]:
    """For each container, what kept it from starting; nothing if it got as far as its command."""
    namespace = manifest["metadata"]["namespace"]
    names = [each["name"] for each in manifest["spec"]["containers"]]
    pods = collection("pods", namespace)
    # A Pod that could not be removed again is not made.
    with suppress(ApiError):
        reader.send("DELETE", f"{pods}/{command[1:]}", query={"dryRun": "All"})
    name = reader.send("POST", pods, body=manifest)["metadata"]["name"]
    outcomes: dict[str, str] = {}
    try:
        deadline = time.monotonic() + timeout
        while True:
            status = reader.send("GET", f"{pods}/{name}")["status"]
            outcomes = dict(_ended(status, command)) | outcomes
            if set(names) <= set(outcomes) or status.get("phase") == "Failed" or time.monotonic() > deadline:
                break
            time.sleep(_POLL_SECONDS)
    finally:
        reader.send("DELETE", f"{pods}/{name}", query={"gracePeriodSeconds": 0})
    if set(names) <= set(outcomes):
        return outcomes
    cause = status.get("message") or _last_warning(reader, namespace, name)
    return dict.fromkeys(names, cause or f"it had not started after {duration(timeout)}") | outcomes


def _ended(status: Object, command: str) -> Iterator[tuple[str, str]]:
    for container in status.get("containerStatuses", ()):
        state = container["state"].get("terminated") or container["state"].get("waiting") or {}
        if command in state.get("message", ""):
            yield container["name"], ""
        elif state.get("reason") not in (None, *ORDINARY_WAITS):
            yield container["name"], ": ".join(filter(None, (state["reason"], state.get("message"))))


def _last_warning(reader: ClusterReader, namespace: str, pod: str) -> str:
    about = {"fieldSelector": f"involvedObject.name={pod},type=Warning"}
    with suppress(Forbidden):
        for event in reader.send("GET", collection("events", namespace), query=about)["items"][-1:]:
            return f"{event['reason']}: {event['message']}"
    return ""
