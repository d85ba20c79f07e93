"""Where the objects around a CronJob are in the API, and what the user may do with them."""

from typing import Any
from urllib.parse import quote

from cronproof.kube.connection import Connection, unless_status


def collection(kind: str, namespace: str | None, name: str | None = None) -> str:
    """Of `cronjobs`, `jobs` or a core kind, in one namespace or in all. With a name, that object."""
    api = "/apis/batch/v1" if kind in ("cronjobs", "jobs") else "/api/v1"
    path = f"{api}/namespaces/{quote(namespace, safe='')}/{kind}" if namespace else f"{api}/{kind}"
    return path if name is None else f"{path}/{quote(name or ' ', safe='')}"


def get_if_present(connection: Connection, path: str) -> dict[str, Any] | None:
    with unless_status(404):
        return connection.request("GET", path)
    return None


def is_allowed(connection: Connection, **attributes: str) -> bool:
    """`attributes` are those of a SelfSubjectAccessReview, such as `verb` and `resource`."""
    path, spec = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", {"resourceAttributes": attributes}
    return bool(connection.request("POST", path, body={"spec": spec})["status"]["allowed"])
