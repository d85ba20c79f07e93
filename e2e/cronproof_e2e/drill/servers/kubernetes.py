"""The drill's own API server. The job's Role applies, and changes to the namespace's objects are effects."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from cronproof.kube.connection import ApiError
from cronproof.model.runs import containers_of
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.protocols.base import Piece, Protocol, Request, generalised
from cronproof_e2e.drill.protocols.http import SAFE_METHODS, TROUBLE, Http, HttpRequest, refusals
from cronproof_e2e.drill.servers.base import CA_CONFIG_MAP, Port, Server, Upstream
from cronproof_e2e.waiting import wait_until

_HOST = "kubernetes.default.svc"
_TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
_PATH = re.compile(r"(/api/v1|/apis/[^/]+/[^/]+)(?:/namespaces/[^/]+)?/([^/]+)(?:/(.+))?")
_VERBS = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_NO_EFFECTS = ("events", "leases")
_ROLLED_OUT = ("deployments", "statefulsets")
# What the API server and the controllers write by themselves.
_NOT_THE_JOBS = re.compile(
    r"status\b|metadata\.(?!labels|annotations)|.*(controller-uid|/revision$|last-applied-configuration$)"
)


class _Endpoint(NamedTuple):
    group: str
    """As its path begins, such as /apis/apps/v1."""
    plural: str

    @property
    def in_any_version(self) -> tuple[str, str]:
        return self.group.rpartition("/")[0], self.plural


_REVISIONS = (
    _Endpoint("/apis/apps/v1", "replicasets"),
    _Endpoint("/apis/apps/v1", "controllerrevisions"),
)


class KubernetesApi(Server):
    kind = "kubernetes"
    ports = (Port(443, is_tls=True),)
    hosts = ("kubernetes.default", _HOST, f"{_HOST}.cluster.local")
    has_timers = True

    def __init__(self, name: str, home: str = "default") -> None:
        """`home` is the namespace that the manifests were written for."""
        super().__init__(name)
        self._home = home
        self._written: set[_Endpoint] = set()
        self._saved: dict[_Endpoint, dict[str, Object]] = {}

    def protocol(self, port: int) -> Protocol:
        pods = self._saved.get(_Endpoint("/api/v1", "pods"), {})
        kept_up = {name for name, pod in pods.items() if _is_kept_up(pod)}
        return KubernetesProtocol(self._home, self.site.namespace.name, self._written, kept_up)

    def prepare(self, pod: Object, address: str) -> None:
        """As the admission controller would mount the token, but with the drill's authority."""
        if pod.get("automountServiceAccountToken") is False:
            return
        sources = [
            {"serviceAccountToken": {"path": "token", "expirationSeconds": 86400}},
            {"configMap": {"name": CA_CONFIG_MAP, "items": [{"key": "ca.pem", "path": "ca.crt"}]}},
            {
                "downwardAPI": {
                    "items": [{"path": "namespace", "fieldRef": {"fieldPath": "metadata.namespace"}}]
                }
            },
        ]
        pod.setdefault("volumes", []).append({"name": "cronproof-token", "projected": {"sources": sources}})
        for container in containers_of(pod):
            mounts = [one for one in container.get("volumeMounts", ()) if one["mountPath"] != _TOKEN_FOLDER]
            container["volumeMounts"] = [*mounts, {"name": "cronproof-token", "mountPath": _TOKEN_FOLDER}]
            container.setdefault("env", []).append({"name": "KUBERNETES_SERVICE_HOST", "value": _HOST})

    def upstream(self, port: int) -> Upstream:
        """Straight from this machine where that is possible, as the namespace's fence shuts Pods out."""
        address = urlsplit(self.site.namespace.api.client.configuration.host)
        if address.hostname in ("localhost", "127.0.0.1") and address.port:
            return Upstream("127.0.0.1", address.port, is_local=True, is_tls=True)
        return Upstream(_HOST, 443, is_tls=True)

    def snapshot(self) -> None:
        api = self.site.namespace.api
        groups = [
            f"/apis/{one['preferredVersion']['groupVersion']}"
            for one in api.request("GET", "/apis")["groups"]
        ]
        for group in ("/api/v1", *groups):
            with suppress(ApiError):  # an extension's server is down, or we may not read it
                for entry in api.request("GET", group)["resources"]:
                    if entry["namespaced"] and {"list", "create"} <= set(entry["verbs"]):
                        resource = _Endpoint(group, entry["name"])
                        self._saved[resource] = self._list(resource)
        self._written.clear()
        self._known_revisions = set(self._revisions())

    def restore(self) -> None:
        for resource, name, saved, found in self._changes():
            self._put_back(resource, name, saved, found)
        if self._rolls_out():
            # Left there, one would be used again by a rollout to the same template.
            for (resource, name), (_, is_newest) in self._revisions().items():
                if (resource, name) not in self._known_revisions and not is_newest:
                    self._put_back(resource, name, None, {})
            self._known_revisions = set(self._revisions())

    def items(self) -> Iterator[Item]:
        """Only what differs from the snapshot, as an object has hundreds of fields."""
        for resource, name, saved, found in self._changes():
            if resource.plural not in _NO_EFFECTS:
                before, after = _fields(resource, saved), _fields(resource, found)
                changed = {
                    key: after.get(key, "(none)")
                    for key in after | before
                    if after.get(key) != before.get(key)
                }
                yield Item(resource.plural, {"name": name} | (changed if found else {"": "deleted"}))
        for key, (owner, _) in self._revisions().items() if self._rolls_out() else ():
            if key not in self._known_revisions:
                yield Item("rollouts", {"": owner})

    def _changes(self) -> Iterator[tuple[_Endpoint, str, Object | None, Object | None]]:
        written = {resource.in_any_version for resource in self._written.copy()}
        for resource in sorted(one for one in self._saved if one.in_any_version in written):
            saved, found = self._saved[resource], self._list(resource)
            for name in saved | found:
                is_changed = _fields(resource, saved.get(name)) != _fields(resource, found.get(name))
                if is_changed and not _is_kept_up(saved.get(name) or found[name]):
                    yield resource, name, saved.get(name), found.get(name)

    def _rolls_out(self) -> bool:
        return any(resource.plural in _ROLLED_OUT for resource in self._written.copy())

    def _revisions(self) -> dict[tuple[_Endpoint, str], tuple[str, bool]]:
        """Each with its workload, and whether it is that one's newest."""

        def are_noticed() -> bool:
            workloads = (
                one for kind in _ROLLED_OUT for one in self._list(_Endpoint("/apis/apps/v1", kind)).values()
            )
            return all(
                one["status"].get("observedGeneration") == one["metadata"]["generation"] for one in workloads
            )

        wait_until(are_noticed, "the controllers to notice the job's changes", interval=0.05)
        numbers = {}
        for resource in _REVISIONS:
            for name, one in self._list(resource).items():
                for owner in one["metadata"].get("ownerReferences", ()):
                    number = (
                        one["metadata"].get("annotations", {}).get("deployment.kubernetes.io/revision", 0)
                    )
                    workload = f"{owner['kind'].lower()}/{owner['name']}"
                    numbers[resource, name] = workload, int(one.get("revision", number))
        newest = dict(sorted(numbers.values()))
        return {key: (owner, number == newest[owner]) for key, (owner, number) in numbers.items()}

    def _list(self, resource: _Endpoint) -> dict[str, Object]:
        found = self.site.namespace.api.items(
            self._path(resource), labelSelector="!cronproof/role,!cronproof/server"
        )
        return {one["metadata"]["name"]: one for one in found if "deletionTimestamp" not in one["metadata"]}

    def _path(self, resource: _Endpoint) -> str:
        return f"{resource.group}/namespaces/{self.site.namespace.name}/{resource.plural}"

    def _put_back(self, resource: _Endpoint, name: str, saved: Object | None, found: Object | None) -> None:
        api, path = self.site.namespace.api, f"{self._path(resource)}/{name}"
        if saved and found:
            with suppress(ApiError):  # a field that cannot be changed
                patch = [
                    {"op": "add", "path": f"/{key}", "value": saved[key]}
                    for key in saved.keys() - {"metadata", "status"}
                ]
                patch += [{"op": "remove", "path": f"/{key}"} for key in found.keys() - saved.keys()]
                for key in ("labels", "annotations"):
                    patch.append(
                        {"op": "add", "path": f"/metadata/{key}", "value": saved["metadata"].get(key, {})}
                    )
                api.request(
                    "PATCH", path, body=patch, headers={"Content-Type": "application/json-patch+json"}
                )
                return
        with suppress(ApiError):  # it is gone already
            api.request("DELETE", path, body={"propagationPolicy": "Background", "gracePeriodSeconds": 0})
        if saved:
            wait_until(lambda: self._create(resource, saved), f"{resource.plural}/{name} to go", interval=0.1)

    def _create(self, resource: _Endpoint, saved: Object) -> bool:
        body = json.loads(json.dumps(saved))
        body["metadata"] = {key: body["metadata"].get(key) for key in ("name", "labels", "annotations")}
        if resource.plural == "jobs":  # its selector names the Job that is gone
            body["spec"]["manualSelector"] = True
        try:
            self.site.namespace.api.request("POST", self._path(resource), body=body)
        except ApiError as error:
            if error.status == 409:
                return False
            raise CronproofError(
                f"cannot put {resource.plural}/{body['metadata']['name']} back: {error}"
            ) from error
        return True


def _is_kept_up(one: Object) -> bool:
    """By a controller, as a Deployment's Pods are. A Job made from a CronJob is not."""
    owners = one["metadata"].get("ownerReferences", ())
    return any(owner.get("controller") and owner["kind"] != "CronJob" for owner in owners)


def _fields(resource: _Endpoint, one: Object | None) -> dict[str, str]:
    fields = {key: value for key, value in _leaves(one or {}, ()) if not _NOT_THE_JOBS.match(key)}
    if resource.plural == "secrets":
        hidden = (key for key in fields if key.startswith("data."))
        fields |= {
            key: f"(SHA-256 {hashlib.sha256(fields[key].encode()).hexdigest()[:16]})" for key in hidden
        }
    return fields | ({"": "created"} if one else {})


def _leaves(node: Any, path: Sequence[str]) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict | list):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _leaves(child, (*path, str(key)))
    else:
        yield ".".join(path), str(node)


class KubernetesProtocol(Http):
    ERRORS = refusals(
        lambda code: {
            "kind": "Status",
            "apiVersion": "v1",
            "status": "Failure",
            "message": TROUBLE,
            "code": code,
        }
    )

    def __init__(
        self, home: str, namespace: str, written: set[_Endpoint], kept_up: Set[str] = frozenset()
    ) -> None:
        """`kept_up` are the Pods that a controller replaces, so that no difference shows what befell them."""
        super().__init__()
        self._kept_up = kept_up
        self._home, self._namespace, self._written = home, namespace, written

    def take(self, buffer: bytearray) -> Piece:
        piece = super().take(buffer)
        return piece if piece.request and piece.request.verb else piece._replace(request=None)

    def rewritten(self, request: HttpRequest) -> HttpRequest:
        """The namespace that the manifests were written for means the drill's."""
        target = request.target.replace(f"/namespaces/{self._home}/", f"/namespaces/{self._namespace}/", 1)
        body = re.sub(
            rf'("namespace": ?"){self._home}"'.encode(), rf'\g<1>{self._namespace}"'.encode(), request.body
        )
        return request._replace(target=target, body=body if request.body.startswith(b"{") else request.body)

    def describe(self, request: HttpRequest) -> Request:
        if not (found := _PATH.fullmatch(request.path)):
            return Request("", "")  # discovery
        group, plural, name = found.groups()
        if commits := request.method not in SAFE_METHODS:
            self._written.add(_Endpoint(group, plural))
        verb = _VERBS.get(request.method) or (
            "watch" if "watch" in request.query else "get" if name else "list"
        )
        text = f"{verb} {plural}" + (f"/{name}" if name else "")
        commits |= "upgrade" in request.headers
        unread = self._unread(verb, plural, name or "") if commits else ""
        return Request(verb, text, generalised(text), [name or ""], commits, unread=unread)

    def _unread(self, verb: str, plural: str, path: str) -> str:
        name, part, *_ = f"{path}/".split("/")
        if part in ("exec", "attach", "portforward", "proxy", "status"):
            return part
        is_every_pod = verb == "delete" and not name and bool(self._kept_up)
        return "pods" if plural == "pods" and (name in self._kept_up or is_every_pod) else ""
