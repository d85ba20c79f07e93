"""Which objects a CronJob is judged with."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from cronproof.inputs.objects import SourcedObject
from cronproof.model.cronjob import EMPTY
from cronproof.model.objects import is_kubernetes_kind
from cronproof.model.unit import Member


def cronjob_member(sourced: SourcedObject, order: tuple[int, int]) -> Member:
    return _member(sourced, "CronJob", order)


def other_member(sourced: SourcedObject, order: tuple[int, int], kinds: Collection[str]) -> Member | None:
    """None unless some rule wants its kind. That of a custom resource is named `Kind.group`."""
    kind = sourced.manifest["kind"]
    if not is_kubernetes_kind(sourced.manifest):
        kind = f"{kind}.{str(sourced.manifest.get('apiVersion')).partition('/')[0]}"
    return _member(sourced, kind, order) if isinstance(kind, str) and kind in kinds else None


def _member(sourced: SourcedObject, kind: str, order: tuple[int, int]) -> Member:
    manifest, source, document, _ = sourced
    metadata = manifest.get("metadata")
    metadata = metadata if isinstance(metadata, dict) else EMPTY
    namespace = str(metadata.get("namespace") or source.namespace)
    group = source.unit or source.file.rpartition("/")[0]
    return Member(
        order,
        kind,
        str(metadata.get("name") or ""),
        namespace,
        EMPTY if kind == "CronJob" else manifest,
        source.unit or source.file,
        group,
        _file_behind(sourced) if source.origin else source.file,
        0 if source.unit else document.first_line,
        # Without a namespace, only objects that are applied together are known to share one. Two targets may
        # be in different clusters, even where their namespaces have one name.
        f"namespace {namespace}" if namespace and not source.is_discovered else f"group {group} {namespace}",
    )


def _file_behind(rendered: SourcedObject) -> str:
    """A kustomization's output is named after the overlay, and not after the resource."""
    from cronproof.inputs.origins.kustomize import KustomizeOrigin  # a plain lint does not load it

    _, source, document, _ = rendered
    files = source.origin.files(document.first_line) if isinstance(source.origin, KustomizeOrigin) else []
    return files[0] if files else source.file


def outsiders(batches: Sequence[Sequence[Member]]) -> Iterator[tuple[int, list[Member]]]:
    """For each batch that has any: the objects of other batches that bear on its CronJobs."""
    others = [member for members in batches for member in members if member.kind != "CronJob"]
    names = {(member.unit, member.scope, member.name) for members in batches for member in members}
    if not others and len(names) == sum(map(len, batches)):
        return
    units_with_others = {member.unit for member in others}
    index: dict[object, list[Member]] = defaultdict(list)
    for member in others:
        index["group", member.group].append(member)
        if member.kind == "Service":
            index["scope", member.scope].append(member)
    for job in _cronjobs(member for members in batches for member in members):
        if (namesakes := index[job.unit, job.scope, job.name]) == []:
            namesakes.append(job)
            if job.unit in units_with_others:
                index[job.scope, job.name].append(job)
    for number, members in enumerate(batches):
        keys: set[object] = set()
        for job in _cronjobs(members):
            keys.add((job.unit, job.scope, job.name))
            if others:
                keys.update((("group", job.group), ("scope", job.scope), (job.scope, job.name)))
        found = {each.order: each for key in keys for each in index.get(key, ()) if each.order[0] != number}
        if found:
            yield number, list(found.values())


def _cronjobs(members: Iterable[Member]) -> Iterator[Member]:
    return (member for member in members if member.kind == "CronJob")
