"""The other objects that a CronJob's Pod cannot start without."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import quote

from cronproof.model.cronjob import POD, CronJob
from cronproof.support.keypaths import KeyPath, value_at

_COLLECTIONS = {
    "Secret": "/api/v1/namespaces/{}/secrets",
    "ConfigMap": "/api/v1/namespaces/{}/configmaps",
    "ServiceAccount": "/api/v1/namespaces/{}/serviceaccounts",
    "PersistentVolumeClaim": "/api/v1/namespaces/{}/persistentvolumeclaims",
    "PriorityClass": "/apis/scheduling.k8s.io/v1/priorityclasses",
    "RuntimeClass": "/apis/node.k8s.io/v1/runtimeclasses",
}
# `*` stands for each item of a list. A missing pull secret is not here: the pull may work without it.
_IN_POD = (
    ("ServiceAccount", "serviceAccountName"),
    ("ServiceAccount", "serviceAccount"),
    ("PriorityClass", "priorityClassName"),
    ("RuntimeClass", "runtimeClassName"),
    ("Secret", "volumes.*.secret.secretName"),
    ("ConfigMap", "volumes.*.configMap.name"),
    ("PersistentVolumeClaim", "volumes.*.persistentVolumeClaim.claimName"),
    ("Secret", "volumes.*.projected.sources.*.secret.name"),
    ("ConfigMap", "volumes.*.projected.sources.*.configMap.name"),
    ("Secret", "volumes.*.csi.nodePublishSecretRef.name"),
)
_IN_CONTAINER = (
    ("Secret", "env.*.valueFrom.secretKeyRef.name"),
    ("ConfigMap", "env.*.valueFrom.configMapKeyRef.name"),
    ("Secret", "envFrom.*.secretRef.name"),
    ("ConfigMap", "envFrom.*.configMapRef.name"),
)


class Reference(NamedTuple):
    kind: str
    name: str
    url: str
    path: KeyPath


def references_of(job: CronJob) -> Iterator[Reference]:
    """Each object once, at its first use that is not optional."""
    seen = set()
    for base, patterns in (
        (POD, _IN_POD),
        *((container.path, _IN_CONTAINER) for container in job.containers),
    ):
        for kind, pattern in patterns:
            for path in _matches(value_at(job.manifest, base), base, pattern.split(".")):
                name = value_at(job.manifest, path)
                if (kind, name) not in seen and not value_at(job.manifest, (*path[:-1], "optional")):
                    seen.add((kind, name))
                    yield _reference(job, kind, path)


def pull_secrets_of(job: CronJob) -> Iterator[Reference]:
    for path in _matches(job.pod, POD, ["imagePullSecrets", "*", "name"]):
        yield _reference(job, "Secret", path)


def _reference(job: CronJob, kind: str, path: KeyPath) -> Reference:
    name = value_at(job.manifest, path)
    url = f"{_COLLECTIONS[kind].format(quote(job.namespace, safe=''))}/{quote(name, safe='')}"
    return Reference(kind, name, url, path)


def _matches(node: Any, path: KeyPath, steps: list[str]) -> Iterator[KeyPath]:
    """`node` is what stands at `path`."""
    if node and not steps:
        yield path
    elif node:
        for key in range(len(node)) if steps[0] == "*" else steps[:1]:
            yield from _matches(value_at(node, (key,)), (*path, key), steps[1:])
