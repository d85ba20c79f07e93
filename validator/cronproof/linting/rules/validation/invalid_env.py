"""A variable has two sources, or the downward API is asked for a field that it does not offer.

Variables can read one label or annotation, and volumes can read them all. `fileKeyRef` reads only from an
emptyDir volume.
"""

from collections.abc import Iterator

from cronproof.inputs.schema.formats import is_qualified
from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, POD, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.words import closest, listing, quoted

HARM = Harm.REFUSAL
HELP = (
    "give `value` or `valueFrom`, and a known field:\n  valueFrom:\n    fieldRef: {fieldPath: metadata.name}"
)

_EVERYWHERE = ("metadata.name", "metadata.namespace", "metadata.uid")
_IN_VOLUMES = (*_EVERYWHERE, "metadata.labels", "metadata.annotations")
_IN_VARIABLES = (
    *_EVERYWHERE,
    *("spec.nodeName", "spec.serviceAccountName", "spec.host"),
    *("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"),
)
_CPU_DIVISORS = ("1m", "1")
_BYTE_DIVISORS = ("1", *(f"1{unit}" for unit in "kMGTPE"), *(f"1{unit}i" for unit in "KMGTPE"))


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        for index, variable in enumerate(container.spec.get("env", ())):
            if "valueFrom" in variable:
                path = (*container.path, "env", index, "valueFrom")
                if variable.get("value"):
                    yield Problem(path, "a variable has both `value` and `valueFrom`; the cluster refuses it")
                yield from _downward_problems(variable["valueFrom"], path, _IN_VARIABLES)
                if "fileKeyRef" in variable["valueFrom"]:
                    yield from _file_problems(variable["valueFrom"]["fileKeyRef"], job, path)
    for index, volume in enumerate(job.pod.get("volumes", ())):
        if "projected" not in volume and "downwardAPI" not in volume:
            continue
        sources = volume.get("projected", EMPTY).get("sources", ())
        for place in ((), *(("projected", "sources", number) for number in range(len(sources)))):
            for number, item in enumerate(value_at(volume, (*place, "downwardAPI", "items")) or ()):
                path = (*POD, "volumes", index, *place, "downwardAPI", "items", number)
                yield from _downward_problems(item, path, _IN_VOLUMES)


def _file_problems(source: Mapping, job: CronJob, path: KeyPath) -> Iterator[Problem]:
    volumes = job.pod.get("volumes", ())
    empty_dirs = [each.get("name") for each in volumes if each.keys() <= {"name", "emptyDir"}]
    if "volumeName" in source and source["volumeName"] not in empty_dirs:
        yield Problem(
            (*path, "fileKeyRef", "volumeName"),
            f"the Pod has no emptyDir volume named {quoted(source['volumeName'])}; the cluster refuses it",
            "declare it in the Pod's spec:\n  volumes:\n    - {name: ..., emptyDir: {}}",
        )


def _names_one_key(field: str) -> bool:
    if field.startswith("metadata.annotations['"):
        return field.endswith("']") and is_qualified(
            field.removeprefix("metadata.annotations['")[:-2].lower()
        )
    key = field.removeprefix("metadata.labels['")
    return key != field and key.endswith("']") and is_qualified(key[:-2])


def _is_written_as_one_of(divisor: str | float, allowed: tuple[str, ...]) -> bool:
    """The server compares canonical spellings, in which 1024Ki is 1Mi but 1048576 is not."""
    text, amount = str(divisor).strip(), parse_quantity(divisor)
    if text[-1].isdigit() and "e" in text.lower():
        return amount == 1
    is_binary = text.endswith("i") and (amount or 0) >= 1024
    return amount in (parse_quantity(each) for each in allowed if each.endswith("i") == is_binary)


def _downward_problems(source: Mapping, path: KeyPath, offered: tuple[str, ...]) -> Iterator[Problem]:
    field = source.get("fieldRef", EMPTY).get("fieldPath")
    if field and field not in offered and not _names_one_key(field):
        yield Problem(
            (*path, "fieldRef", "fieldPath"),
            f"the downward API does not offer {quoted(field)} here; the cluster refuses it",
            f"write, for example:\n  fieldPath: {closest(field, offered) or offered[0]}",
        )
    resource = source.get("resourceFieldRef", EMPTY)
    if parse_quantity(resource.get("divisor", 0)):
        allowed = _CPU_DIVISORS if resource.get("resource", "").endswith(".cpu") else _BYTE_DIVISORS
        if not _is_written_as_one_of(resource["divisor"], allowed):
            yield Problem(
                (*path, "resourceFieldRef", "divisor"),
                f"the divisor must be {listing(allowed, 'or')}; the cluster refuses this one",
                f"write, for example:\n  divisor: {allowed[0]}",
            )
