"""Whether the Secrets, ConfigMaps, keys, claims and other objects that a Pod needs are there."""

from collections.abc import Iterator
from typing import Any

from cronproof.linting.neighbours import data_of, maker_of
from cronproof.linting.rules.neighbours.missing_key import wanted_keys
from cronproof.linting.runtime.launch import Launch
from cronproof.model.checks import CheckName, ClusterCheck
from cronproof.model.cronjob import POD
from cronproof.model.references import Reference, references_of
from cronproof.preflight.candidate import Candidate
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.support.keypaths import KeyPath, mapping_at
from cronproof.support.words import did_you_mean, quoted

_CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
_IS_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"


def check_needs(
    candidate: Candidate, reader: ClusterReader, launches: list[Launch]
) -> Iterator[ClusterCheck]:
    keys = list(wanted_keys(candidate.job, launches))
    for reference in references_of(candidate.job):
        subject = f"the {reference.kind} {quoted(reference.name)}"
        wanted = {key: path for path, *owner, key in keys if owner == [reference.kind, reference.name]}
        name: CheckName = "reference"
        try:
            found = _presence(reference, subject, candidate, reader)
            yield found
            if found.result == "passed" and wanted:
                name = "key"
                yield from _keys(reference, subject, wanted, candidate, reader)
            if found.result == "passed" and reference.kind == "PersistentVolumeClaim":
                name = "claim"
                yield _claim(reference, subject, candidate, reader)
        except Forbidden as error:
            yield ClusterCheck(name, "not made", f"{subject}: {error}", reference.path)
    yield from _ephemeral_claims(candidate, reader)


def _presence(
    reference: Reference, subject: str, candidate: Candidate, reader: ClusterReader
) -> ClusterCheck:
    kind, name, url, path = reference
    if candidate.coming(kind, name) or (kind, name) == ("ServiceAccount", "default"):
        return ClusterCheck("reference", "passed", f"{subject} comes with the job or its namespace", path)
    if reader.exists(url):
        return ClusterCheck("reference", "passed", f"{subject} exists", path)
    if kind == "Secret" and (maker := maker_of(candidate.beside, name)):
        message = f"{subject} is yet to be made from its {maker.kind.partition('.')[0]}"
        return ClusterCheck("reference", "not made", f"{message}; check again after deploying", path)
    return ClusterCheck("reference", "failed", f"{subject} does not exist, so no run can start", path)


def _keys(
    reference: Reference,
    subject: str,
    wanted: dict[str, KeyPath],
    candidate: Candidate,
    reader: ClusterReader,
) -> Iterator[ClusterCheck]:
    """What is deployed replaces what is there, unless a controller fills it in."""
    held: Any = data_of(candidate.beside, reference.kind, reference.name)
    is_certain = held is not None or not candidate.coming(reference.kind, reference.name)
    if held is None:
        live = reader.read(reference.url)
        held = mapping_at(live, "data") | mapping_at(live, "binaryData")
    for key, path in wanted.items():
        if key in held:
            yield ClusterCheck("key", "passed", f"{subject} has the key {quoted(key)}", path)
        elif is_certain:
            message = f"{subject} has no key {quoted(key)}{did_you_mean(key, held)}"
            yield ClusterCheck("key", "failed", message, path)
        else:
            yield ClusterCheck("key", "not made", f"{subject} is yet to get its key {quoted(key)}", path)


def _claim(reference: Reference, subject: str, candidate: Candidate, reader: ClusterReader) -> ClusterCheck:
    coming = candidate.coming(reference.kind, reference.name)
    claim = reader.read(reference.url) or (coming.manifest if coming else {})
    phase = mapping_at(claim, "status").get("phase")
    if mapping_at(claim, "metadata").get("deletionTimestamp"):
        obstacle = "is being deleted"
    elif phase == "Bound":
        return ClusterCheck("claim", "passed", f"{subject} is bound", reference.path)
    else:
        obstacle = "has lost its volume" if phase == "Lost" else _unbound(claim, phase, candidate, reader)
    return _claim_check(subject, obstacle, reference.path)


def _ephemeral_claims(candidate: Candidate, reader: ClusterReader) -> Iterator[ClusterCheck]:
    """Each Pod gets a new claim from the volume's template."""
    for index, volume in enumerate(candidate.job.pod.get("volumes", ())):
        if claim := mapping_at(volume, "ephemeral", "volumeClaimTemplate"):
            subject = f"the claim of the ephemeral volume {quoted(volume.get('name', ''))}"
            path = (*POD, "volumes", index, "ephemeral")
            try:
                yield _claim_check(subject, _unbound(claim, None, candidate, reader), path)
            except Forbidden as error:
                yield ClusterCheck("claim", "not made", f"{subject}: {error}", path)


def _claim_check(subject: str, obstacle: str, path: KeyPath) -> ClusterCheck:
    if obstacle:
        return ClusterCheck("claim", "failed", f"{subject} {obstacle}, so no Pod can start", path)
    return ClusterCheck("claim", "passed", f"{subject} has storage to be bound to", path)


def _unbound(claim: dict[str, Any], phase: str | None, candidate: Candidate, reader: ClusterReader) -> str:
    """Why a claim that is not bound will not be bound when a Pod asks for it either."""
    if not phase and (
        candidate.beside.has_any("PersistentVolume") or mapping_at(claim, "spec").get("volumeName")
    ):
        return ""
    name = mapping_at(claim, "spec").get("storageClassName")
    classes = [
        *(each.manifest for each in candidate.beside.everywhere("StorageClass")),
        *reader.items(_CLASSES),
    ]
    for each in classes:
        is_default = mapping_at(each, "metadata", "annotations").get(_IS_DEFAULT_CLASS) == "true"
        if mapping_at(each, "metadata").get("name") == name or (name is None and is_default):
            is_waiting = not phase or each.get("volumeBindingMode") == "WaitForFirstConsumer"
            return "" if is_waiting else "is not bound to a volume"
    volumes = () if phase else reader.items("/api/v1/persistentvolumes")
    free = (each["spec"] for each in volumes if each["status"].get("phase") == "Available")
    if any(spec.get("storageClassName", "") == (name or "") for spec in free):
        return ""
    missing = f"the StorageClass {quoted(str(name))}" if name else "a StorageClass"
    return f"has neither a volume nor {missing}"
