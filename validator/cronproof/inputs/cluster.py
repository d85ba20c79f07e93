"""A live cluster's CronJobs as a unit."""

import json
from typing import Any

from cronproof.inputs.source import Source, Unit
from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError, Connection, unless_status
from cronproof.model.cronjob import LAST_APPLIED_ANNOTATION
from cronproof.model.objects import object_name
from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted

_KEPT_METADATA = ("name", "namespace", "labels", "annotations")
_UNIT = "<cluster>"


def cluster_unit(connection: Connection, namespace: str | None) -> Unit:
    try:
        cronjobs = list(connection.items(collection("cronjobs", namespace)))
    except ApiError as error:
        hint = "; to read one namespace, pass -n NAME" if error.status == 403 and not namespace else ""
        raise CronproofError(f"cannot list CronJobs: {error.reason}{hint}") from error
    if namespace and not cronjobs and lacks_namespace(connection, namespace):
        raise CronproofError(f"there is no namespace {quoted(namespace)}")
    return Unit(_UNIT, "cluster", [_source(item, "batch/v1", "CronJob") for item in cronjobs])


def services_of(connection: Connection, namespace: str | None) -> list[Source] | None:
    """None if the user may not list them."""
    with unless_status(403):
        services = connection.items(collection("services", namespace))
        return [_source(item, "v1", "Service") for item in services]
    return None


def _source(item: dict[str, Any], api_version: str, kind: str) -> Source:
    """Its text is the object as written: without the status and the metadata that are added to it."""
    metadata = {key: item["metadata"][key] for key in _KEPT_METADATA if key in item["metadata"]}
    metadata.get("annotations", {}).pop(LAST_APPLIED_ANNOTATION, None)
    manifest = {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": item["spec"]}
    text = json.dumps(manifest, indent=2)
    name = f"{_UNIT}/{kind.lower()}s/{object_name(manifest)}"
    return Source(name, "cluster", text, size=len(text), unit=_UNIT, live=item)


def lacks_namespace(connection: Connection, namespace: str) -> bool:
    try:
        connection.request("GET", collection("namespaces", None, namespace))
    except ApiError as error:
        return error.status == 404
    return False
