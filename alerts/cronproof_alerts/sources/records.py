"""Where a record is kept.

Commands write it to an annotation, in one request with the suspension that it explains. The lasting copy is a
ConfigMap that the CronJob owns. No deployment declares that, so none replaces it or takes it for drift.
"""

from cronproof.kube.batch import collection, get_if_present
from cronproof.kube.connection import Connection
from cronproof.model.live import LiveCronJob
from cronproof.model.record import Record
from cronproof.model.record_format import RECORD_ANNOTATION, record_in, text_of
from cronproof.model.runs import Object
from cronproof.support.errors import CronproofError

RECORD_LABEL = "cronproof/record"
_PREFIX = "cronproof-record-"


def map_name(cronjob_name: str) -> str:
    return _PREFIX + cronjob_name


def read_map(connection: Connection, namespace: str, cronjob_name: str) -> Object | None:
    """Read it before the CronJob, so that it never tells of a pause that the CronJob does not show yet."""
    return get_if_present(connection, collection("configmaps", namespace, map_name(cronjob_name)))


def record_in_map(stored: Object | None, live: LiveCronJob) -> Record:
    text = ((stored or {}).get("data") or {}).get("record")
    return record_in(text, live, f"the ConfigMap {map_name(live.name)}")


def stored_record(stored: Object | None, live: LiveCronJob) -> Record:
    record = record_in_map(stored, live)
    record.merge(record_in(live.annotations.get(RECORD_ANNOTATION), live))
    return record


def write_map(connection: Connection, live: LiveCronJob, record: Record, stored: Object | None) -> None:
    """The server answers 409 if it is no longer as `stored`."""
    metadata, name = stored["metadata"] if stored else {}, map_name(live.name)
    if stored and RECORD_LABEL not in metadata.get("labels", {}):
        raise CronproofError(f"the ConfigMap {name} exists, and has no label {RECORD_LABEL}")
    owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": live.name, "uid": live.uid}
    metadata = {"name": name, "labels": {RECORD_LABEL: "true"}, **metadata, "ownerReferences": [owner]}
    body = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": metadata,
        "data": {"record": text_of(record, live)},
    }
    path = collection("configmaps", live.namespace, name if stored else None)
    connection.request("PUT" if stored else "POST", path, body=body)
