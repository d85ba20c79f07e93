"""The job asks a Secret or ConfigMap for a key that it does not have.

The container is then never created, or finds no file where it expects one. The rule reads `valueFrom`, a
volume's `items`, `subPath`, and the scripts that the command runs from a volume. It knows the keys of a
SealedSecret and an ExternalSecret too. An object with no keys, or one that a controller fills in, is left
alone. A `subPath` that a workload mounts too, and that no command names, is reported under `strict` only.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import data_of, is_mounted_by_a_workload
from cronproof.linting.runtime.files import projections
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import EMPTY, POD, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.words import did_you_mean, first_few, quoted

HARM = Harm.LIKELY_FAILURE
HELP = "use a key that the object has, or add this one to it"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for path, kind, name, key in wanted_keys(job, context.launches):
        data = data_of(context.unit, kind, name)
        if data is not None and key and key not in data and "$" not in key:
            hint = did_you_mean(key, data) or f"; it has {first_few(list(map(quoted, sorted(data))), 5)}"
            holder = path[: len(POD) + 2]  # the container or the volume
            is_spare = (
                path[-1] == "subPath"
                and is_mounted_by_a_workload(context.unit, kind, name, key)
                and not _is_named(str(value_at(job.manifest, (*path[:-1], "mountPath"))), context.launches)
            )
            yield Problem(
                path,
                f"the {kind} {quoted(name)} has no key {quoted(key)}{hint}",
                shown="strict" if is_spare else "always",
                part_of=(f"{holder} {kind} {name}", quoted(key)),
                mended_in=f"{kind} {name}",
            )


def _is_named(file: str, launches: list[Launch]) -> bool:
    return any(launch.has_word(re.escape(file.rpartition("/")[2])) for launch in launches)


def wanted_keys(job: CronJob, launches: list[Launch]) -> Iterator[tuple[KeyPath, str, str, str]]:
    for container in job.containers:
        for index, entry in enumerate(container.spec.get("env", ())):
            for kind, field in (("Secret", "secretKeyRef"), ("ConfigMap", "configMapKeyRef")):
                if (source := entry.get("valueFrom", EMPTY).get(field)) and not source.get("optional"):
                    path = (*container.path, "env", index, "valueFrom", field, "key")
                    yield path, kind, source.get("name", ""), source.get("key", "")
    for index, volume in enumerate(job.pod.get("volumes", ())):
        for each in projections(volume, (*POD, "volumes", index)):
            for number, item in enumerate(() if each.spec.get("optional") else each.spec.get("items", ())):
                yield (*each.path, "items", number, "key"), each.kind, each.name, item.get("key", "")
            if "projected" not in volume and not (each.spec.get("items") or each.spec.get("optional")):
                yield from ((path, each.kind, each.name, key) for path, key in _files(volume, launches))


def _files(volume: Mapping, launches: list[Launch]) -> Iterator[tuple[KeyPath, str]]:
    for launch in launches:
        for index, spec in enumerate(launch.container.spec.get("volumeMounts", ())):
            if spec.get("name") == volume.get("name") and "subPath" in spec:
                yield (*launch.container.path, "volumeMounts", index, "subPath"), spec["subPath"]
        for call in launch.calls:
            is_interpreted = (
                call.program.startswith(("python", "node", "ruby", "php", "perl")) and call.words[1:]
            )
            file = call.words[1] if is_interpreted and call.words[1][:1] != "-" else call.file
            mount = launch.mount(file) if file and not (call.is_tested or call.is_conditional) else None
            if mount and mount.volume is volume and "subPath" not in mount.spec:
                yield launch.place(call), mount.inside
