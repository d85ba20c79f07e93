"""The other objects that a CronJob relies on, and what a change does to them."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from cronproof.diff.model import Effect, Need, Side, Supplier, Version
from cronproof.model.cronjob import CronJob
from cronproof.model.objects import is_kubernetes_kind
from cronproof.model.references import references_of
from cronproof.support.keypaths import KeyPath, differences, mapping_at, mappings_at, texts_in, value_at
from cronproof.support.words import listing

_BY_NAME = (
    *("Secret", "ConfigMap", "ServiceAccount", "PersistentVolumeClaim", "PriorityClass", "RuntimeClass"),
    *("Role", "ClusterRole", "Service", "Namespace"),
)
_BINDINGS = "the rights of ServiceAccount"
# Where operators' resources name the Secret that they make, and where a resource only uses one.
_MAKES_SECRET = re.compile(
    r"(?i)secretName$|(?:target|destination|ConnectionSecretToRef|secretTemplates|template\.metadata)\.name$"
)
_USES_SECRET = re.compile(r"(?i)\b(?:volumes|env|tls|\w*(?<!To)Ref)\b")


def supplied_by(manifest: dict[str, Any]) -> Iterator[tuple[Need, str]]:
    """What the object is or makes, each with its namespace."""
    kind = str(manifest.get("kind"))
    name, namespace = (str(value_at(manifest, ("metadata", key)) or "") for key in ("name", "namespace"))
    if not is_kubernetes_kind(manifest):
        made = {value for path, value in texts_in(manifest.get("spec")) if _names_own_secret(path)}
        for secret in made or ([name] if re.search("Secret$|PasswordItem$", kind) else []):
            yield Need("Secret", secret), namespace
    elif kind in _BY_NAME:
        yield Need(kind, name), namespace
    elif kind in ("RoleBinding", "ClusterRoleBinding"):
        for subject in mappings_at(manifest, "subjects"):
            if subject.get("kind") == "ServiceAccount":
                yield Need(_BINDINGS, str(subject.get("name"))), str(subject.get("namespace") or namespace)


def _names_own_secret(path: KeyPath) -> bool:
    keys = ".".join(key for key in path if isinstance(key, str))
    return bool(_MAKES_SECRET.search(keys)) and not _USES_SECRET.search(keys)


def needs_of(job: CronJob) -> dict[Need, bool]:
    """Each with whether the job fails without it."""
    needs = {
        Need(kind, name): False
        for path, name in texts_in(job.pod)
        for kind in ("ConfigMap", "Secret")
        if len(path) > 1
        and path[-1] in ("name", "secretName")
        and str(path[-2]).lower().startswith(kind.lower())
    }
    needs |= {Need(each.kind, each.name): True for each in references_of(job)}
    needs |= {
        Need("Secret", str(each.get("name"))): True for each in mappings_at(job.pod, "imagePullSecrets")
    }
    needs[Need(_BINDINGS, job.service_account)] = True
    return needs | {Need("Namespace", job.namespace): True}


def compare_dependencies(
    before: Version, after: Version, old: Side, new: Side, hidden: Collection[str]
) -> tuple[list[str], list[Effect]]:
    """The edits of the objects that the new version relies on, and the hazard of each that is gone.

    `hidden` are the places of the new side that could not be read.
    """
    edits, effects = [], []
    needs = needs_of(after.subject.job) | dict.fromkeys(_services_called(after.subject.job, old), True)
    waiting = list(needs)
    for need in waiting:
        had = _nearest(old.suppliers.get(need, []), before)
        has = _successors(had, old.suppliers.get(need, []), new.suppliers.get(need, []), after)
        roles = (mapping_at(each.manifest, "roleRef") for each in has if need.kind == _BINDINGS)
        waiting += {Need(str(role.get("kind")), str(role.get("name"))) for role in roles} - {*waiting}
        if not had or any(each.place in hidden for each in had):
            continue
        olds, news = ({each.name: each.manifest for each in side} for side in (had, has))
        gone = [name for name in olds if name not in news]
        if gone and needs.get(need, True) and news.keys() <= olds.keys() and str(need) not in news:
            what = f"{need} is" if gone == [str(need)] else f"{listing(gone)}, which gave it {need}, is"
            effects.append(
                Effect("dependency-removed", None, f"{what} no longer deployed, and the job still needs it.")
            )
        elif gone:
            edits.append(f"{listing(gone)}: removed" + (f", for {listing(news)}" if news else ""))
        for name in sorted(olds.keys() & news.keys()):
            if fields := _changed_fields(olds[name], news[name]):
                edits.append(f"{name}: {listing(fields)}")
            lost = (_keys(olds[name]) - _keys(news[name])) & _keys_read(after.subject.job, need)
            if lost and (_keys(news[name]) or need.kind == "ConfigMap"):  # a stand-in has no keys
                message = f"{name} loses the key {listing(sorted(lost))}, and the job still reads it."
                effects.append(Effect("dependency-removed", None, message))
    return edits, effects


def _services_called(job: CronJob, side: Side) -> Iterator[Need]:
    """By a name that stands where a host does, in a command or a variable."""
    text = json.dumps([[each.spec.get(key) for key in ("command", "args", "env")] for each in job.containers])
    hosts = re.findall(r'(?://|@|(?i:host)\w*", "value": "|-h(?:", "| )|--host[= ])([a-z][-a-z0-9]*)', text)
    return (need for host in hosts if (need := Need("Service", host)) in side.suppliers)


def _in_reach(suppliers: list[Supplier], job: Version) -> list[Supplier]:
    namespace = job.subject.job.namespace
    return [each for each in suppliers if not (namespace and each.namespace) or each.namespace == namespace]


def _nearest(suppliers: list[Supplier], job: Version) -> list[Supplier]:
    """Several environments may each have one, so it is the one whose target is named most like the job's."""

    def nearness(supplier: Supplier) -> tuple[bool, int, int]:
        ours, theirs = (re.split("[/:]", each.place) for each in (job, supplier))
        return (
            supplier.place == job.place,
            len({*ours} & {*theirs}),
            sum(map(str.__eq__, ours, theirs)),
        )

    found = _in_reach(suppliers, job)
    best = max(map(nearness, found), default=None)
    return [each for each in found if nearness(each) == best]


def _successors(
    had: list[Supplier], old: list[Supplier], new: list[Supplier], job: Version
) -> list[Supplier]:
    """Those in the same targets as before or, if it has moved, in a target that had none."""
    places, others = {job.place, *(each.place for each in had)}, {each.place for each in old}
    deployed = _in_reach(new, job)
    stayed = [each for each in deployed if each.place in places]
    return stayed or _nearest([each for each in deployed if each.place not in others], job)


def _changed_fields(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """By their keys alone, as a value may be secret."""
    paths = (path for path, *_ in differences(old, new) if path[0] not in ("metadata", "status"))
    return list(dict.fromkeys(".".join(key for key in path[:2] if isinstance(key, str)) for path in paths))


def _keys(manifest: dict[str, Any]) -> set[str]:
    return {key for part in ("data", "stringData", "binaryData") for key in mapping_at(manifest, part)}


def _keys_read(job: CronJob, need: Need) -> set[str]:
    keys = set()
    for path, name in texts_in(job.pod):
        is_its = len(path) > 1 and name == need.name and str(path[-2]).lower().startswith(need.kind.lower())
        if is_its and not (reference := value_at(job.pod, path[:-1])).get("optional"):
            keys |= {
                str(each["key"]) for each in (reference, *mappings_at(reference, "items")) if "key" in each
            }
    return keys
