"""A cluster as the old side."""

from collections.abc import Collection, Sequence

from cronproof.diff.changes import ChangedFiles
from cronproof.diff.dependencies import needs_of
from cronproof.diff.model import Need, Omission, Side, Supplier, Version
from cronproof.diff.sides import Durations, durations_of, side_of
from cronproof.inputs.cluster import cluster_unit, lacks_namespace
from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError, Connection, unless_status
from cronproof.model.cronjob import RELEASE_ANNOTATION
from cronproof.support.keypaths import value_at

# These remove a field that they wrote once it is gone from the manifest.
_DEPLOYERS = ("helm", "kubectl-client-side-apply", "argocd", "kustomize-controller")


def sides_with_cluster(connection: Connection, new: Side, namespace: str | None) -> tuple[Side, Side]:
    """The CronJobs in the namespaces that `new` deploys to, and `new` as that cluster would take it."""
    default = namespace or connection.default_namespace
    versions = [
        each.having(metadata={"namespace": each.subject.job.namespace or default}) for each in new.versions
    ]
    versions = [each for each in versions if namespace in (None, each.subject.job.namespace)]
    old = Side(places={""})
    for name in sorted({each.subject.job.namespace for each in versions} or {default}):
        if namespace or not lacks_namespace(connection, name):
            found = side_of(
                [cluster_unit(connection, name)], ChangedFiles("/"), durations=_durations(connection, name)
            )
            old.omissions += found.omissions
            old.versions += [each._replace(place="") for each in found.versions]
    live = {each.subject.name: each for each in old.versions}
    versions = [_as_deployed(each._replace(place=""), live.get(each.subject.name)) for each in versions]
    names = {each.subject.name for each in versions}
    releases = {each.subject.job.labels.get("app.kubernetes.io/instance") for each in versions}
    releases |= {live[name].subject.job.annotations.get(RELEASE_ANNOTATION) for name in names & live.keys()}
    old.versions = [
        each
        for each in old.versions
        if each.subject.job.annotations.get(RELEASE_ANNOTATION) in {None, *releases}
    ]
    old.unread = {("", each.message) for each in old.omissions}
    suppliers = {need: [each._replace(place="") for each in found] for need, found in new.suppliers.items()}
    _add_config_maps(connection, old, versions, suppliers.keys(), releases - {None})
    return old, Side(new.top, versions, suppliers, new.omissions, {""}, {("", why) for _, why in new.unread})


def _add_config_maps(
    connection: Connection,
    old: Side,
    jobs: Sequence[Version],
    written: Collection[Need],
    releases: Collection[object],
) -> None:
    """Those that the jobs use, and that the new side has or that its Helm releases had."""
    used = {(each.subject.job.namespace, need) for each in jobs for need in needs_of(each.subject.job)}
    for namespace, need in sorted(each for each in used if each[1].kind == "ConfigMap"):
        url = collection("configmaps", namespace, need.name)
        try:
            found = {"apiVersion": "v1", "kind": "ConfigMap"} | connection.request("GET", url)
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            if error.status == 403 and need in written:
                old.omissions.append(Omission(f"{namespace}/{need.name}", "you may not read this ConfigMap"))
            continue
        if need in written or value_at(found, ("metadata", "annotations", RELEASE_ANNOTATION)) in releases:
            old.suppliers.setdefault(need, []).append(Supplier(str(need), namespace, "", "", found))


def _durations(connection: Connection, namespace: str) -> Durations:
    with unless_status(403):
        return durations_of(connection.items(collection("jobs", namespace)))
    return {}  # a note then says that a deadline was not checked


def _as_deployed(new: Version, live: Version | None) -> Version:
    """A manifest that is silent about `suspend` does not resume a job that was suspended by hand."""
    if not live or not live.subject.job.is_suspended:
        return new
    if (
        "cronproof/paused-until" in live.subject.job.annotations
        and "cronproof/cronjob" in new.subject.job.labels
    ):
        return new.having(spec={"suspend": True})  # the chart keeps a pause, whatever its values say
    if "suspend" in new.subject.job.spec:
        return new
    is_deployers = any(
        value_at(entry, ("fieldsV1", "f:spec", "f:suspend")) is not None
        and (entry.get("manager", "").startswith(_DEPLOYERS) or entry.get("manager") == "kubectl")
        for entry in live.raw["metadata"].get("managedFields", ())
    )
    return new if is_deployers else new.having(spec={"suspend": True})
