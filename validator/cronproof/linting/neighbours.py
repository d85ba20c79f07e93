"""Read the objects beside a CronJob. No schema has checked them, so any value may be of any type."""

import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from cronproof.model.cronjob import JOB_LABELS, CronJob, Mapping
from cronproof.model.problems import Shown
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import list_at, mapping_at, mappings_at, value_at
from cronproof.support.lazy_regex import lazy_regex
from cronproof.support.words import quoted

WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
SEALED_SECRET = "SealedSecret.bitnami.com"
EXTERNAL_SECRET = "ExternalSecret.external-secrets.io"
CERTIFICATE = "Certificate.cert-manager.io"
_ENFORCE = "pod-security.kubernetes.io/enforce"
_PATTERN_FILE = lazy_regex(r"\b(?:example|sample|template)\.ya?ml$")
# In the key of a label or annotation, these show that a controller writes more keys.
_FILLED_LATER = (
    "replicat",
    "reflect",
    "generat",
    "inject",
    "cert-manager",
    "sealedsecrets",
    "service-account",
)
# Controllers add these labels to Pods, and a placeholder may stand for any.
_ADDED_LATER = r"job-name|controller-uid|pod-name|\$\{"


class Workload(NamedTuple):
    member: Member
    labels: Mapping  # of its Pods
    pod: Mapping

    @property
    def containers(self) -> list[Mapping]:
        return mappings_at(self.pod, "containers") + mappings_at(self.pod, "initContainers")


def described(member: Member) -> str:
    return f"the {member.kind.partition('.')[0]} {quoted(member.name)} ({member.where})"


def workloads(unit: UnitView) -> Iterator[Workload]:
    for kind in WORKLOADS:
        for member in unit.objects(kind):
            template = mapping_at(member.manifest, "spec", "template")
            yield Workload(member, mapping_at(template, "metadata", "labels"), mapping_at(template, "spec"))


def behind(service: Member, unit: UnitView) -> list[Workload]:
    """The workloads whose Pods a Service selects."""
    selector = mapping_at(service.manifest, "spec", "selector")
    there = unit.in_namespace(service.namespace or unit.own.namespace)
    return workloads_matching({"matchLabels": selector}, there) if selector else []


def workloads_matching(selector: Mapping, unit: UnitView) -> list[Workload]:
    return [
        each for each in unit.look_up(_by_label, selector_key(selector)) if selects(selector, each.labels)
    ]


def is_mounted_by_a_workload(unit: UnitView, kind: str, name: str, key: str) -> bool:
    """Whether one has this key of a ConfigMap or Secret as a file of its own, through `subPath`."""
    return bool(unit.look_up(_by_mounted_key, (kind, name, key)))


def _by_mounted_key(unit: UnitView) -> Iterator[tuple[Hashable, Workload]]:
    for workload in workloads(unit):
        volumes = {str(each.get("name")): each for each in mappings_at(workload.pod, "volumes")}
        for mount in (each for spec in workload.containers for each in mappings_at(spec, "volumeMounts")):
            volume = volumes.get(str(mount.get("name")))
            for kind, *path in (("ConfigMap", "configMap", "name"), ("Secret", "secret", "secretName")):
                if "subPath" in mount and (name := value_at(volume, tuple(path))):
                    yield (kind, str(name), str(mount["subPath"])), workload


def _by_label(unit: UnitView) -> Iterator[tuple[Hashable, Workload]]:
    return ((key, each) for each in workloads(unit) for key in label_keys(each.labels))


def selector_key(selector: Any) -> Hashable:
    """To index by: a selector can match only labels that have its key among their `label_keys`."""
    pairs = [(str(key), str(value)) for key, value in mapping_at(selector, "matchLabels").items()]
    return next((pair for pair in reversed(pairs) if not re.search(_ADDED_LATER, str(pair))), None)


def label_keys(labels: Mapping) -> list[Hashable]:
    return [None, *((str(key), str(value)) for key, value in labels.items())]


def labels_of_pods(job: CronJob) -> Mapping:
    """With those that the Job controller adds, whose values differ from run to run."""
    return dict.fromkeys(JOB_LABELS, "") | job.pod_labels


def may_select(selector: Mapping, labels: Mapping) -> bool:
    return bool(re.search(_ADDED_LATER, str(selector))) or selects(selector, labels)


def selects(selector: Any, labels: Mapping) -> bool:
    """Whether a label selector matches. An empty one matches all, and a missing one nothing."""
    return (
        isinstance(selector, dict)
        and all(
            key in labels and labels[key] == value
            for key, value in mapping_at(selector, "matchLabels").items()
        )
        and all(_holds(expression, labels) for expression in mappings_at(selector, "matchExpressions"))
    )


def _holds(expression: Mapping, labels: Mapping) -> bool:
    key, operator = str(expression.get("key")), expression.get("operator")
    is_in = key in labels and labels[key] in list_at(expression, "values")
    outcomes = {"In": is_in, "NotIn": not is_in, "Exists": key in labels, "DoesNotExist": key not in labels}
    return outcomes.get(str(operator), False)


def own_namespace(unit: UnitView) -> Member | None:
    """The Namespace object of the job's namespace."""
    return unit.named("Namespace", unit.own.namespace) if unit.own.namespace else None


def without_hash(name: str) -> str:
    """Without the suffix that kustomize gives to what it generates."""
    return re.sub(r"-[bcdfghkmt24-9]{10}$", "", name)


def enforced_level(unit: UnitView) -> object:
    """Of Pod Security, in the job's namespace. None where that is not in view, or states none."""
    namespace = own_namespace(unit)
    return namespace and mapping_at(namespace.manifest, "metadata", "labels").get(_ENFORCE)


def unless_excused(unit: UnitView) -> Shown:
    """For a contradiction that an object out of view could resolve."""
    return "always" if own_namespace(unit) else "strict"


def data_of(unit: UnitView, kind: str, name: str) -> dict[str, str | None] | None:
    """The keys of a ConfigMap, with their text, or of a Secret. None unless all its keys are in view."""
    if not unit.has_neighbours:
        return None
    member = unit.named(kind, name)
    if member is None:
        return _made_by_a_controller(unit, name) if kind == "Secret" else None
    is_pattern = member.line and _PATTERN_FILE.search(member.file)  # what is rendered is applied all the same
    if (kind == "Secret" and maker_of(unit, name)) or is_pattern:
        return None  # a controller adds to it, or it only shows what to write
    manifest = member.manifest
    marks = [*mapping_at(manifest, "metadata", "annotations"), *mapping_at(manifest, "metadata", "labels")]
    if any(word in str(mark) for mark in marks for word in _FILLED_LATER):
        return None
    data = {
        str(key): text if kind == "ConfigMap" and field == "data" and isinstance(text, str) else None
        for field in ("data", "binaryData", "stringData")
        for key, text in mapping_at(manifest, field).items()
    }
    is_open = "conjur-map" in data or any("${" in key for key in data)  # Conjur adds the keys that it lists
    return data if data and not is_open else None


def maker_of(unit: UnitView, secret: str) -> Member | None:
    """The object from which a controller makes a Secret."""
    issued = (
        each
        for each in unit.objects(CERTIFICATE)
        if mapping_at(each.manifest, "spec").get("secretName") == secret
    )
    return unit.named(SEALED_SECRET, secret) or next(iter([*unit.look_up(_by_target, secret), *issued]), None)


def _made_by_a_controller(unit: UnitView, name: str) -> dict[str, str | None] | None:
    keys: list[Any] = []
    if sealed := unit.named(SEALED_SECRET, name):
        spec = mapping_at(sealed.manifest, "spec")
        if "sealedsecrets.bitnami.com/patch" in mapping_at(spec, "template", "metadata", "annotations"):
            return None
        keys = [*mapping_at(spec, "encryptedData"), *mapping_at(spec, "template", "data")]
    for external in unit.look_up(_by_target, name):
        spec, target = mapping_at(external.manifest, "spec"), mapping_at(external.manifest, "spec", "target")
        if spec.get("dataFrom") or target.get("template") or target.get("creationPolicy") == "Merge":
            return None
        keys += [entry.get("secretKey") for entry in mappings_at(spec, "data")]
    return dict.fromkeys(map(str, keys)) or None


def _by_target(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    for external in unit.objects(EXTERNAL_SECRET):
        yield str(mapping_at(external.manifest, "spec", "target").get("name", external.name)), external
