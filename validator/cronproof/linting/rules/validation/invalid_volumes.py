"""Volumes and their mounts do not fit together.

Every mount needs a volume of its name. Volume names, and a container's mount paths, are unique.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, POD, Container, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.words import closest, quoted

HARM = Harm.REFUSAL
HELP = (
    "declare each volume once, in the Pod's spec:\n  volumes:\n"
    "    - name: data\n      emptyDir: {sizeLimit: 64Mi}"
)

_MAX_ISCSI_INTERFACE = 64


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    volumes: dict[str, Mapping] = {}
    faults: list[tuple[KeyPath, str]] = []
    for index, volume in enumerate(job.pod.get("volumes", ())):
        if "name" in volume and volume["name"] in volumes:
            faults.append(
                ((*POD, "volumes", index, "name"), f"two volumes are named {quoted(volume['name'])}")
            )
        volumes[volume.get("name", "")] = volume
        faults += _source_faults(volume, (*POD, "volumes", index))
    for container in job.containers:
        if "volumeMounts" in container.spec or "volumeDevices" in container.spec:
            faults += _mount_faults(container, volumes)
    for path, fault in faults:
        hint = (
            "remove one of the two mounts, or give it another path" if fault.endswith("mounted twice") else ""
        )
        yield Problem(path, f"{fault}; the cluster refuses it", hint)


def _source_faults(volume: Mapping, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    if (parse_quantity(volume.get("emptyDir", EMPTY).get("sizeLimit", 0)) or 0) < 0:
        yield (*path, "emptyDir", "sizeLimit"), "`sizeLimit` is negative"
    if "ephemeral" in volume:
        place = ("ephemeral", "volumeClaimTemplate", "spec", "resources", "requests", "storage")
        size = parse_quantity(value_at(volume, place) or 0)
        if size is not None and size <= 0:
            yield (*path, *place), "`storage` must be above zero"
        claim = value_at(volume, place[:3]) or EMPTY
        if "dataSource" in claim and "dataSourceRef" in claim:
            reference = {
                key: value for key, value in claim["dataSourceRef"].items() if value or key == "apiGroup"
            }
            if reference != claim["dataSource"]:
                fault = "`dataSource` must be left out, or be the same as a `dataSourceRef` with no namespace"
                yield (*path, *place[:3], "dataSource"), fault
    if "initiatorName" in (iscsi := volume.get("iscsi", EMPTY)):
        target = f"{volume.get('name', '')}:{iscsi.get('targetPortal', '')}"
        if len(target.encode()) > _MAX_ISCSI_INTERFACE:
            fault = (
                f"with `initiatorName`, {quoted(target)} can have at most {_MAX_ISCSI_INTERFACE} characters"
            )
            yield (*path, "name"), fault
    if "projected" in volume:
        yield from _projection_faults(volume["projected"].get("sources", ()), (*path, "projected", "sources"))


def _projection_faults(sources: list[Mapping], path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    files = set()
    for index, source in enumerate(sources):
        for kind, projection in source.items():
            written = [item.get("path") for item in projection.get("items", ())]
            if kind != "serviceAccountToken":  # the server does not compare its path
                written += map(
                    projection.get, ("path", "credentialBundlePath", "keyPath", "certificateChainPath")
                )
            for file in filter(None, written):
                if file in files:
                    yield (*path, index, kind), f"{quoted(file)} is written twice"
                files.add(file)


def _mount_faults(container: Container, volumes: dict[str, Mapping]) -> Iterator[tuple[KeyPath, str]]:
    targets, names = set(), set()
    for group, target in (("volumeMounts", "mountPath"), ("volumeDevices", "devicePath")):
        for index, mount in enumerate(container.spec.get(group, ())):
            path, name = (*container.path, group, index), mount.get("name", "")
            if name not in volumes:
                near = closest(name, volumes)
                yield (
                    (*path, "name"),
                    f"no volume is named {quoted(name)}" + (f" (there is `{near}`)" if near else ""),
                )
            elif group == "volumeDevices" and volumes[name].keys().isdisjoint(
                ("persistentVolumeClaim", "ephemeral")
            ):
                yield (*path, "name"), "a block device must come from a claim"
            elif group == "volumeDevices" and name in names:
                yield (*path, "name"), f"{quoted(name)} is a block device, so it can be used only once here"
            elif mount.get("bindMountOptions") and "image" in volumes[name]:
                yield (*path, "bindMountOptions"), "an image volume takes no `bindMountOptions`"
            names.add(name)
            if mount.get(target, "") in targets:
                yield (*path, target), f"{quoted(mount.get(target, ''))} is mounted twice"
            targets.add(mount.get(target, ""))
            if mount.get("mountPropagation") == "Bidirectional" and not container.security.get("privileged"):
                yield (*path, "mountPropagation"), "Bidirectional needs a privileged container"
            is_plain_read_only = mount.get("readOnly") and mount.get("mountPropagation", "None") == "None"
            if mount.get("recursiveReadOnly", "Disabled") != "Disabled" and not is_plain_read_only:
                yield (
                    (*path, "recursiveReadOnly"),
                    "`recursiveReadOnly` needs `readOnly` and no mount propagation",
                )
