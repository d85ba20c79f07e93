"""Kubernetes objects as plain dictionaries: reading them, and writing Pods that `restricted` admits."""

from collections.abc import Mapping, Sequence
from typing import Any

from cronproof.model.runs import Object, container_statuses
from cronproof_e2e.images import USER_ID


def container_status(pod: Object, container: str | None = None) -> Object:
    """The status of the named container, or of the first; empty before the kubelet reports one."""
    name = container or pod["spec"]["containers"][0]["name"]
    return next((status for status in container_statuses(pod) if status["name"] == name), {})


def summary(subject: Object) -> str:
    """A line that says where an object stands, for a failed wait."""
    status = subject.get("status", {})
    facts = [status.get("phase", "")]
    for entry in status.get("conditions") or ():
        if entry.get("message"):
            facts.append(f"{entry['type']}={entry['status']} ({entry['message']})")
    for container in container_statuses(subject):
        for state, detail in container["state"].items():
            words = (str(detail[key]) for key in ("reason", "exitCode", "message") if key in detail)
            facts.append(" ".join([container["name"], state, *words]))
    return f"{subject['metadata']['name']}: {'; '.join(filter(None, facts)) or status}"


def pod_spec(
    image: str, command: Sequence[str] = (), *, env: Mapping[str, str] | None = None, **container: Any
) -> Object:
    """A Pod spec with one container, `main`, a read-only root and a writable /tmp.

    Other keywords are fields of the container, such as `args` or `resources`.
    """
    main = {
        "name": "main",
        "image": image,
        **({"command": list(command)} if command else {}),
        "env": [{"name": name, "value": value} for name, value in (env or {}).items()],
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
        **container,
    }
    return {
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": USER_ID,
            "runAsGroup": USER_ID,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [main],
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }
