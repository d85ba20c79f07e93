"""The checks that only read, which `preflight` and `lint --cluster` share."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from cronproof.inputs.cluster import services_of
from cronproof.inputs.source import Source, Unit
from cronproof.kube.connection import Connection
from cronproof.linting.runtime.containers import launches_of
from cronproof.model.checks import ClusterCheck
from cronproof.model.references import references_of
from cronproof.model.unit import Members, UnitView
from cronproof.preflight.candidate import Candidate, candidates_in
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.preflight.needs import check_needs
from cronproof.preflight.quota import check_quota
from cronproof.preflight.rights import check_rights

JOBS_AT_ONCE = 4


def read_checks(candidate: Candidate, reader: ClusterReader) -> list[ClusterCheck]:
    launches = launches_of(candidate.job, _with_scripts(candidate, reader), every=True)
    return [
        *check_needs(candidate, reader, launches),
        *check_quota(candidate, reader),
        *check_rights(candidate, reader, launches),
    ]


def with_checks(live: Unit, connection: Connection, namespace: str | None) -> Unit:
    """Live CronJobs with what the cluster says of each, and the Services around them."""
    reader, services = ClusterReader(connection), services_of(connection, namespace) if live.sources else []
    unlisted = [ClusterCheck("services", "not made", "you may not list services")] * (services is None)

    def checked(candidate: Candidate) -> Source:
        return candidate.origin.source._replace(lookups=read_checks(candidate, reader) + unlisted)

    candidates = (each for each in candidates_in([live], "") if isinstance(each, Candidate))
    with ThreadPoolExecutor(JOBS_AT_ONCE) as pool:
        sources = {source.file: source for source in pool.map(checked, candidates)}
    return live._replace(
        sources=[*(sources.get(each.file, each) for each in live.sources), *(services or ())]
    )


def _with_scripts(candidate: Candidate, reader: ClusterReader) -> UnitView:
    """With the ConfigMaps that the job mounts, because the commands may be in those."""
    own, found = candidate.beside.own, []
    for kind, name, url, path in references_of(candidate.job):
        if coming := candidate.coming(kind, name):
            found.append(coming)
        elif kind == "ConfigMap" and "volumes" in path:
            with suppress(Forbidden):  # `check_needs` reports that
                found.append(own._replace(kind=kind, name=name, manifest=reader.read(url) or {}))
    return UnitView(own, Members(found), ())
