"""The objects that a drill file names, each with its place in a file."""

import copy
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cronproof.inputs import is_chart, load_units
from cronproof.inputs.objects import SourcedObject, Unreadable, objects_of
from cronproof.inputs.options import NO_HELM_OPTIONS, HelmOptions, LoadOptions
from cronproof.model.cronjob import POD
from cronproof.model.objects import is_cronjob
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import KeyPath, path_text, value_at
from cronproof.support.words import choices_hint, did_you_mean, listing
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.spec.drillfile import DrillFile
from cronproof_e2e.programs import conda_program

# Charts are rendered before the drill's namespace exists. This name stands for it.
RENDER_NAMESPACE = "cronproof-drill-namespace"

WORKER_LABELS = {"cronproof/role": "worker"}
OWN_VOLUMES = {"name", "configMap", "secret", "emptyDir", "downwardAPI", "projected", "image"}
OWN_VOLUMES |= {"persistentVolumeClaim", "ephemeral"}
_SINGLE_FILE = re.compile(
    r"^(?:File|Socket|\w+Device)|^None .*\.(?:sock|conf|json|ya?ml|toml|pem|crt|key|env|sh)$"
    r"|/etc/(?:localtime|timezone)$|/zoneinfo/."
)
_TEMPLATE: KeyPath = ("spec", "template")
POD_TEMPLATES: dict[str, KeyPath] = {
    "Pod": (),
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
    **dict.fromkeys(("Deployment", "StatefulSet", "ReplicaSet", "Job"), _TEMPLATE),
}


class Manifest(SourcedObject):
    @property
    def data(self) -> Object:
        return self.manifest

    @property
    def kind(self) -> str:
        return str(self.data["kind"])

    @property
    def name(self) -> str:
        return str(self.data["metadata"]["name"])

    @property
    def is_worker(self) -> bool:
        return bool(self.at("metadata", "labels", "cronproof/role") == "worker")

    def at(self, *path: str | int) -> Any:
        return value_at(self.data, path)

    def entries(self, *path: str | int) -> Iterator[tuple[KeyPath, Object]]:
        """The mappings of a list, with their paths."""
        found = self.at(*path) or []
        if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
            raise CronproofError(self.problem(path, "must be a list of mappings"))
        return (((*path, index), entry) for index, entry in enumerate(found))

    def containers(self) -> Iterator[tuple[KeyPath, Object]]:
        if self.kind in POD_TEMPLATES:
            for group in ("initContainers", "containers"):
                yield from self.entries(*POD_TEMPLATES[self.kind], "spec", group)

    def volumes(self) -> Iterator[tuple[KeyPath, Object]]:
        if self.kind in POD_TEMPLATES:
            yield from self.entries(*POD_TEMPLATES[self.kind], "spec", "volumes")

    def outside_volumes(self) -> list[Object]:
        """Those whose storage is not the namespace's own."""
        return [volume for _, volume in self.volumes() if volume.keys() - OWN_VOLUMES]

    def problem(self, path: KeyPath, message: str) -> str:
        field = f"{path_text(path)}: " if path else ""
        return f"{self.where(path)}: {self.kind} {self.name}: {field}{message}"


def read_manifests(file: DrillFile) -> tuple[Manifest, list[Manifest]]:
    """The CronJob to drill, and every other object that is not left out."""
    own = list(_cronjob_source(file))
    cronjob = _choose(file, [manifest for manifest in own if is_cronjob(manifest.data)])
    own += [*_servers(file), *_listed(file)]
    left_out = [entry.lower() for entry in file.data.get("leaveOut", ())]
    known = [name for manifest in own for name in _names(manifest)]
    known += (_volume_name(volume) for manifest in own for volume in manifest.outside_volumes())
    for index, entry in enumerate(left_out):
        if entry not in known:
            raise file.error(
                ("leaveOut", index), f"no object has this kind or name{did_you_mean(entry, known)}"
            )
    lasting = set(map(_volume_name, cronjob.outside_volumes()))
    return _less_volumes(cronjob, left_out, lasting), [
        _less_volumes(in_namespace(manifest, own), left_out, lasting)
        for manifest in own
        if manifest.data != cronjob.data and _names(manifest).isdisjoint(left_out)
    ]


def _volume_name(volume: Object) -> str:
    return f"volume/{volume.get('name')}".lower()


def _less_volumes(manifest: Manifest, left_out: list[str], lasting: set[str]) -> Manifest:
    """A folder becomes a claim of its name if the job has it, or else an empty one. A file is not mounted."""
    if not any(_volume_name(volume) in left_out for volume in manifest.outside_volumes()):
        return manifest
    manifest = manifest._replace(manifest=copy.deepcopy(manifest.data))
    for volume in (one for one in manifest.outside_volumes() if _volume_name(one) in left_out):
        name, is_lasting = volume.get("name"), _volume_name(volume) in lasting
        of_node = " ".join(str(value_at(volume, ("hostPath", key))) for key in ("type", "path"))
        volume.clear()
        if not _SINGLE_FILE.search(of_node):
            claim = {"persistentVolumeClaim": {"claimName": name}}
            volume.update({"name": name, **(claim if is_lasting else {"emptyDir": {}})})
            continue
        manifest.at(*POD_TEMPLATES[manifest.kind], "spec", "volumes").remove(volume)
        for at, container in manifest.containers():
            mounts = manifest.entries(*at, "volumeMounts")
            container["volumeMounts"] = [mount for _, mount in mounts if mount.get("name") != name]
    return manifest


def in_namespace(manifest: Manifest, objects: list[Manifest]) -> Manifest:
    """Rights to a whole cluster become the same rights to the drill's namespace."""
    if manifest.kind not in ("ClusterRole", "ClusterRoleBinding", "RoleBinding"):
        return manifest
    data = manifest.data | {"kind": manifest.kind.removeprefix("Cluster")}
    if manifest.kind == "ClusterRole":
        data["rules"] = [rule for _, rule in manifest.entries("rules") if "nonResourceURLs" not in rule]
    elif ("ClusterRole", manifest.at("roleRef", "name")) in [(one.kind, one.name) for one in objects]:
        data["roleRef"] = manifest.at("roleRef") | {"kind": "Role"}
    return manifest._replace(manifest=data)


def builtin_image(kind: str) -> str:
    """The name that a Pod of `servers` has for its image."""
    return f"cronproof-builtin/{kind}"


def _servers(file: DrillFile) -> Iterator[Manifest]:
    for name, kind in file.servers.items():
        if numbers := SERVERS[kind].pod_ports():
            labels = {"cronproof/server": name}
            pod = {"containers": [{"name": kind, "image": builtin_image(kind)}], "enableServiceLinks": False}
            ports = [{"name": f"p{port}", "port": port} for port in numbers]
            yield _made(file, ("servers", name), "Service", labels, {"selector": labels, "ports": ports})
            yield _made(file, ("servers", name), "Pod", labels, pod)


def with_workers(file: DrillFile, cronjob: Manifest, objects: list[Manifest]) -> list[Manifest]:
    """Each worker as one Pod, in place of the workload that it stands for."""
    for name, worker in file.workers.items():
        key, labels = ("workers", name), {**WORKER_LABELS, "cronproof/worker": name}
        if script := worker.get("run"):
            spec = copy.deepcopy(cronjob.at(*POD))
            command = ["sh", "-ec", script] if isinstance(script, str) else script
            spec["containers"] = [spec["containers"][0] | {"command": command, "args": []}]
            spec |= {"restartPolicy": "Always", "activeDeadlineSeconds": None}
        else:
            workloads = [one for one in objects if one.kind in POD_TEMPLATES.keys() - {"CronJob", "Job"}]
            if not (workload := next((one for one in workloads if one.name == name), None)):
                raise file.error(key, "give it a `run`, as no Deployment, StatefulSet or Pod has this name")
            objects = [one for one in objects if one is not workload]
            spec = workload.at(*POD_TEMPLATES[workload.kind], "spec")
            labels = (workload.at(*POD_TEMPLATES[workload.kind], "metadata", "labels") or {}) | labels
        objects = [*objects, _made(file, key, "Pod", labels, spec)]
        if "port" in worker:
            service = {"selector": labels, "ports": [{"port": worker["port"]}]}
            objects.append(_made(file, key, "Service", {}, service))
    return objects


def _made(file: DrillFile, key: tuple[str, str], kind: str, labels: Object, spec: Object) -> Manifest:
    data = {"apiVersion": "v1", "kind": kind, "metadata": {"name": key[1], "labels": labels}, "spec": spec}
    return Manifest(*file.object_at(data, *key))


def _listed(file: DrillFile) -> Iterator[Manifest]:
    for index, entry in enumerate(file.data.get("manifests", ())):
        if isinstance(entry, dict):
            yield _named(file.object_at(entry, "manifests", index))
        elif found := list(read_objects(path := file.path_at("manifests", index))):
            yield from found
        else:
            raise file.error(("manifests", index), f"{path} holds no Kubernetes object")


def _names(manifest: Manifest) -> set[str]:
    return {manifest.kind.lower(), f"{manifest.kind}/{manifest.name}".lower()}


def _cronjob_source(file: DrillFile) -> Iterator[Manifest]:
    source = file.data["cronjob"]
    if ("manifest" in source) == ("chart" in source):
        raise file.error(("cronjob",), "give either `manifest` or `chart`")
    if "manifest" in source:
        for key in sorted(source.keys() & {"values", "set", "release"}):
            raise file.error(("cronjob", key), "is only for a `chart`")
        return read_objects(file.path_at("cronjob", "manifest"))
    chart = file.path_at("cronjob", "chart")
    if not is_chart(str(chart)):
        raise file.error(("cronjob", "chart"), f"{chart} is not a chart: it has no Chart.yaml")
    values = [str(path) for path in file.paths_at("cronjob", "values")]
    return read_objects(
        chart, HelmOptions(values, source.get("set", ()), None, source.get("release", "drill"))
    )


def _choose(file: DrillFile, cronjobs: list[Manifest]) -> Manifest:
    names = [cronjob.name for cronjob in cronjobs]
    if not cronjobs:
        raise file.error(("cronjob",), "there is no CronJob in it")
    name = file.data["cronjob"].get("name")
    if name is None:
        if len(cronjobs) > 1:
            raise file.error(("cronjob",), f"add `name`, to choose among {listing(names)}")
        return cronjobs[0]
    for matches in (
        [job for job in cronjobs if job.name == name],
        [job for job in cronjobs if job.at("metadata", "labels", "app.kubernetes.io/component") == name],
        [job for job in cronjobs if job.name.endswith(f"-{name}")],
    ):
        if len(matches) == 1:
            return matches[0]
    raise file.error(("cronjob", "name"), f"no single CronJob has this name{choices_hint(name, names)}")


def read_objects(path: Path, helm: HelmOptions = NO_HELM_OPTIONS) -> Iterator[Manifest]:
    options = LoadOptions(helm._replace(namespace=RENDER_NAMESPACE), find_program=_own_or_pinned)
    for found in objects_of(load_units([str(path)], options)):
        if isinstance(found, Unreadable):
            raise CronproofError(f"{found.where}: {found.reason}")
        if {"kind", "apiVersion"}.isdisjoint(found.manifest) and not found.root and not found.source.named:
            continue  # a folder may also hold values files, or the drill file
        yield _named(found)


def _named(found: SourcedObject) -> Manifest:
    for key in (("apiVersion",), ("kind",), ("metadata", "name")):
        if not isinstance(value_at(found.manifest, key), str):
            raise CronproofError(f"{found.where()}: a Kubernetes object needs {path_text(key)}")
    return Manifest(*found)


def _own_or_pinned(program: str) -> str | None:
    return shutil.which(program) or (None if program == "kustomize" else str(conda_program(program)))
