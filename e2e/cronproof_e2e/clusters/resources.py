"""Reading, changing and watching the objects of one namespace."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote

from cronproof.kube.connection import Connection, ConnectionLost, unless_status
from cronproof.kube.watch import watch
from cronproof.model.runs import Object
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.objects import summary
from cronproof_e2e.waiting import DEFAULT_TIMEOUT, WaitTimeout

T = TypeVar("T")
Objects = list[Object]

_WATCH_SECONDS = 5
_API_VERSIONS = {
    **dict.fromkeys(("CronJob", "Job"), "batch/v1"),
    **dict.fromkeys(("Deployment", "StatefulSet", "ReplicaSet", "DaemonSet"), "apps/v1"),
    **dict.fromkeys(("Role", "RoleBinding"), "rbac.authorization.k8s.io/v1"),
    "NetworkPolicy": "networking.k8s.io/v1",
    "EndpointSlice": "discovery.k8s.io/v1",
    "PodDisruptionBudget": "policy/v1",
}


class Resources:
    """A `kind` is a built-in one, such as `Job`, or has its API version in front: `example.com/v1/Widget`."""

    def __init__(self, api: Connection, name: str) -> None:
        self.api = api
        self.name = name

    def path(self, kind: str, name: str = "") -> str:
        version, _, kind = kind.rpartition("/")
        version = version or _API_VERSIONS.get(kind, "v1")
        root = "/api/v1" if version == "v1" else f"/apis/{version}"
        collection = f"{root}/namespaces/{self.name}/{_plural(self.api, root, kind)}"
        return f"{collection}/{quote(name, safe='')}" if name else collection

    def apply(self, manifest: Object) -> Object:
        """Create or update an object. One that is not confined to this namespace is refused."""
        kind, metadata = manifest["kind"], manifest["metadata"]
        if metadata.get("namespace", self.name) != self.name:
            raise CronproofError(
                f"{kind} {metadata['name']} names another namespace, {metadata['namespace']}"
            )
        return self.api.request(
            "PATCH",
            self.path(f"{manifest['apiVersion']}/{kind}", metadata["name"]),
            query={"fieldManager": "cronproof", "force": "true", "fieldValidation": "Strict"},
            body=manifest,
            headers={"Content-Type": "application/apply-patch+yaml"},
        )

    def get(self, kind: str, name: str) -> Object:
        return self.api.request("GET", self.path(kind, name))

    def list(self, kind: str, selector: str = "") -> Objects:
        """The objects that match a label selector, oldest first."""
        return sorted(self.api.items(self.path(kind), labelSelector=selector), key=_age)

    def patch(self, kind: str, name: str, changes: Object, *, subresource: str = "") -> Object:
        """Send a JSON merge patch: `None` removes a field, and a list replaces the old one."""
        path = self.path(kind, name) + (f"/{subresource}" if subresource else "")
        headers = {"Content-Type": "application/merge-patch+json"}
        return self.api.request("PATCH", path, body=changes, headers=headers)

    def delete(self, kind: str, name: str, *, grace: int | None = None) -> None:
        """Ask for an object and its dependants to be deleted, if it exists. It does not wait."""
        options = {"propagationPolicy": "Background", "gracePeriodSeconds": grace}
        with unless_status(404):
            self.api.request("DELETE", self.path(kind, name), body=options)

    def logs(self, pod: str, container: str | None = None, *, previous: bool = False) -> str:
        container = container or self.get("Pod", pod)["spec"]["containers"][0]["name"]
        query = {"container": container, "previous": str(previous).lower()}
        response = self.api.open(
            "GET", self.path("Pod", pod) + "/log", query=query, headers={"Accept": "*/*"}
        )
        return str(response.data.decode(errors="replace"))

    def wait_for(
        self, kind: str, name: str, test: Callable[[Object], Any] = bool, *, timeout: float = DEFAULT_TIMEOUT
    ) -> Object:
        """The object, once it exists and passes `test`."""
        query, what = {"fieldSelector": f"metadata.name={name}"}, f"{kind} {name}"
        return self._wait(kind, query, lambda found: next(filter(test, found), None), what, timeout)

    def wait_for_list(
        self,
        kind: str,
        test: Callable[[Objects], T | None],
        selector: str = "",
        *,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> T:
        """The first true value of `test`, which sees the matching objects after every change."""
        return self._wait(
            kind, {"labelSelector": selector}, test, f"{kind} objects {selector}".strip(), timeout
        )

    def wait_until_gone(self, kind: str, name: str, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        query = {"fieldSelector": f"metadata.name={name}"}
        self._wait(kind, query, lambda found: not found, f"the end of {kind} {name}", timeout)

    def _wait(
        self, kind: str, query: dict[str, str], test: Callable[[Objects], T | None], what: str, timeout: float
    ) -> T:
        found: Objects = []
        for found in self._watch(self.path(kind), query, time.monotonic() + timeout):
            if value := test(found):
                return value
        seen = "".join(f"\n  {summary(subject)}" for subject in found[-10:]) or " nothing"
        raise WaitTimeout(f"waited {timeout:g} s for {what} in {self.name}, and last saw:{seen}")

    def _watch(self, path: str, query: dict[str, str], deadline: float) -> Iterator[Objects]:
        """The list now and after each change. A watch costs no CPU time, and misses no brief state."""
        known: dict[str, Object] = {}
        while True:
            seconds = min(_WATCH_SECONDS, max(1, math.ceil(deadline - time.monotonic())))
            with suppress(ConnectionLost):
                for kind, items in watch(self.api, path, query, seconds):
                    changed = {item["metadata"]["uid"]: item for item in items}
                    known = changed if kind == "listed" else known | changed
                    if kind == "deleted":
                        known = {uid: item for uid, item in known.items() if uid not in changed}
                    if kind != "current":
                        yield sorted(known.values(), key=_age)
                    if time.monotonic() >= deadline:
                        return


def _age(subject: Object) -> tuple[str, str]:
    return subject["metadata"]["creationTimestamp"], subject["metadata"]["name"]


@cache
def _plural(api: Connection, root: str, kind: str) -> str:
    for resource in api.request("GET", root)["resources"]:
        if resource["kind"] == kind and "/" not in resource["name"]:
            if not resource["namespaced"]:
                raise CronproofError(f"a {kind} belongs to the whole cluster, not to a namespace")
            return str(resource["name"])
    raise CronproofError(f"the cluster has no kind {kind!r} under {root}")
