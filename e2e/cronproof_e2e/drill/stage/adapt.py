"""The user's objects as they are applied: moved to the drill's namespace, with the loaded images."""

import base64
import re
from collections.abc import Callable, Mapping
from typing import Any

from cronproof.model.runs import containers_of
from cronproof.support.keypaths import value_at
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.spec.confinement import decoded
from cronproof_e2e.drill.spec.images import image_key
from cronproof_e2e.drill.spec.manifests import POD_TEMPLATES, RENDER_NAMESPACE, Manifest
from cronproof_e2e.drill.spec.subject import Subject

# What a cluster of one plain node cannot satisfy.
_PLACEMENT = (
    *("nodeName", "nodeSelector", "affinity", "topologySpreadConstraints", "schedulerName"),
    *("priority", "priorityClassName", "runtimeClassName"),
)
_SERVICE_FIELDS = ("selector", "ports", "publishNotReadyAddresses")


class Adapter:
    def __init__(
        self, subject: Subject, namespace: str, images: Mapping[str, str], own_cluster: bool
    ) -> None:
        self._namespace, self._images, self._own_cluster = namespace, images, own_cluster
        names = [re.escape(manifest.name) for manifest in subject.around if manifest.kind == "Service"]
        # SERVICE.HOME, as a whole host name or before .svc
        self._home_address = re.compile(
            rf"(?<![\w-])({'|'.join(names) or '(?!)'})\.{re.escape(subject.home)}(?=\.svc\b|(?![\w.-]))",
            re.IGNORECASE,
        )

    def __call__(self, manifest: Manifest) -> Object:
        data: Object = _copy(manifest.data, self.moved)
        data.pop("status", None)
        kept = {key: value for key, value in data["metadata"].items() if key in ("labels", "annotations")}
        data["metadata"] = {"name": manifest.name, **kept}
        if manifest.kind in POD_TEMPLATES:
            self._pod(value_at(data, (*POD_TEMPLATES[manifest.kind], "spec")))
        if manifest.kind == "Secret":
            for key, value in data.get("data", {}).items():
                if (moved := self.moved(text := decoded(value))) != text:
                    data["data"][key] = base64.b64encode(moved.encode()).decode()
        elif manifest.kind == "Service":
            _make_internal(data)
        elif manifest.kind == "StatefulSet":
            claims = data["spec"].pop("volumeClaimTemplates", ())
            volumes = [{"name": claim["metadata"]["name"], "emptyDir": {}} for claim in claims]
            data["spec"]["template"]["spec"].setdefault("volumes", []).extend(volumes)
        elif manifest.kind == "RoleBinding":
            for subject in data.get("subjects", ()):
                subject["namespace"] = self._namespace
        elif manifest.kind == "PersistentVolumeClaim" and self._own_cluster:
            data["spec"].pop("storageClassName", None)
            data["spec"]["accessModes"] = ["ReadWriteOnce"]  # on one node, any number of Pods can share it
        elif manifest.kind == "Job":
            data["spec"].pop("ttlSecondsAfterFinished", None)
        return data

    def moved(self, text: str) -> str:
        """With the addresses of the manifests' Services in the drill's namespace."""
        return self._home_address.sub(rf"\1.{self._namespace}", text).replace(
            RENDER_NAMESPACE, self._namespace
        )

    def _pod(self, pod: Object) -> None:
        for field in _PLACEMENT if self._own_cluster else ("nodeName",):
            pod.pop(field, None)
        for container in containers_of(pod):
            if key := image_key(container["image"], self._images):
                container.update(image=self._images[key], imagePullPolicy="IfNotPresent")


def set_env(pod: Object, env: Mapping[str, str], *, replace: bool = True) -> None:
    """A variable keeps its place, as later ones may refer to it. A new one goes first."""
    for container in containers_of(pod) if env else ():
        entries = {entry["name"]: entry for entry in container.get("env", ())}
        given = {name: {"name": name, "value": value} for name, value in env.items()}
        new = [entry for name, entry in given.items() if name not in entries]
        old = [given.get(name, entry) if replace else entry for name, entry in entries.items()]
        container["env"] = [*new, *old]


def _make_internal(service: Object) -> None:
    spec = service["spec"]
    service["spec"] = {field: spec[field] for field in _SERVICE_FIELDS if field in spec}
    if spec.get("clusterIP") == "None":
        service["spec"]["clusterIP"] = "None"
    service["metadata"].pop("annotations", None)  # such as those that publish a DNS name
    for port in spec.get("ports", ()):
        port.pop("nodePort", None)


def _copy(node: Any, change: Callable[[str], str]) -> Any:
    """Without nulls, which mean unset."""
    if isinstance(node, dict):
        return {key: _copy(value, change) for key, value in node.items() if value is not None}
    if isinstance(node, list):
        return [_copy(item, change) for item in node]
    return change(node) if isinstance(node, str) else node
