"""The job under test and what surrounds it, checked before any cluster starts."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from cronproof.inputs.schema import check_schema
from cronproof.model.cronjob import CronJob
from cronproof.model.slots import latest_slot
from cronproof.schedule import Schedule, ScheduleError, ZoneError
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import choices_hint, listing
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.servers.base import Server
from cronproof_e2e.drill.servers.kubernetes import KubernetesApi
from cronproof_e2e.drill.spec.completeness import check_pod_exists, missing_references, stand_ins
from cronproof_e2e.drill.spec.confinement import check_confined, home_of, is_needed
from cronproof_e2e.drill.spec.drillfile import DrillFile, PodCommand
from cronproof_e2e.drill.spec.images import image_key, image_loaders
from cronproof_e2e.drill.spec.manifests import POD_TEMPLATES, Manifest, read_manifests, with_workers
from cronproof_e2e.drill.spec.servers import make_servers, settings_of

_TARGET_KINDS = ("Service", "Pod", "Deployment", "StatefulSet")


class Subject:
    def __init__(self, path: str, can_pull: bool = True) -> None:
        self.file = file = DrillFile(path)
        self.cronjob, others = read_manifests(file)
        self.around = [manifest for manifest in others if is_needed(manifest)]
        self.not_applied = sorted({manifest.kind for manifest in others if not is_needed(manifest)})
        self.view = checked_cronjob(self.cronjob)
        for manifest in self.around:
            check_shape(manifest)
        self.around = with_workers(
            file, self.cronjob, [*self.around, *stand_ins(file, self.view, self.around)]
        )
        self.home = home_of(self.manifests) or "default"
        self.settings = settings_of(self.cronjob, self.around, file.env)
        hosts = [host for server in self.servers() for host in (server.name, *server.hosts)]
        check_confined(self.manifests, file, hosts)
        self.name = self.cronjob.name
        self.schedule = self._schedule()
        slot = file.slot or latest_slot(self.schedule, datetime.now(UTC))
        if slot is None:
            message = "it has had no slot in five years; set `slot` in the drill file"
            raise CronproofError(self.cronjob.problem(("spec", "schedule"), message))
        self.slot = slot
        self.ca_bundles: dict[str, list[str]] = {}
        """For each image that has been loaded, the files in which it lists the authorities that it trusts."""
        self.loaders = image_loaders(file, self.ca_bundles, self.settings.commands)
        if missing := [*self._lacks(), *(() if can_pull else self._images_not_given())]:
            raise CronproofError("\n".join(missing))

    @property
    def manifests(self) -> list[Manifest]:
        return [self.cronjob, *self.around]

    def servers(self) -> list[Server]:
        """New ones, for one stage."""
        services = [manifest.name for manifest in self.around if manifest.kind == "Service"]
        servers = make_servers(self.file, self.settings, services, self.home)
        account = self.view.service_account
        bindings = (manifest for manifest in self.around if manifest.kind == "RoleBinding")
        has_role = any(who.get("name") == account for one in bindings for _, who in one.entries("subjects"))
        return [*servers, KubernetesApi("kubernetes", self.home)] if has_role else servers

    @property
    def services(self) -> list[Manifest]:
        """Those that the proxy can stand in front of."""
        return [
            service
            for service in self.around
            if service.kind == "Service"
            and {str(port.get("protocol") or "TCP") for _, port in service.entries("spec", "ports")}
            == {"TCP"}
        ]

    @property
    def deadline(self) -> int | None:
        return min(filter(None, (self.view.deadline, self.view.pod_deadline)), default=None)

    def target(self, command: PodCommand) -> Manifest:
        kind, _, name = command.target.rpartition("/")
        targets = [manifest for kind in _TARGET_KINDS for manifest in self.around if manifest.kind == kind]
        for manifest in targets:
            if manifest.name == name and kind.lower() in ("", manifest.kind.lower()):
                return manifest
        if command.target == "job":
            return self.cronjob
        if name in self.file.servers:
            raise self.file.error((*command.key, "in"), "this server has no Pod: call it from `in: job`")
        hint = _choices(name, [manifest.name for manifest in targets])
        raise self.file.error((*command.key, "in"), f"no {listing(_TARGET_KINDS, 'or')} has this name{hint}")

    def check_images_are_given(self) -> None:
        """For a cluster that cannot pull."""
        if missing := self._images_not_given():
            raise CronproofError("\n".join(missing))

    def _images_not_given(self) -> list[str]:
        problems = [
            manifest.problem(
                (*path, "image"), f"{container['image']} is not under `images` in the drill file"
            )
            for manifest in self.manifests
            for path, container in manifest.containers()
            if not image_key(container["image"], self.loaders)
        ]
        advice = "The local cluster has no route to a registry. List them, or use --provider kind."
        return [*problems, advice] if problems else []

    def _schedule(self) -> Schedule:
        try:
            return self.view.schedule()
        except ScheduleError as error:
            field = "timeZone" if isinstance(error, ZoneError) else "schedule"
            raise CronproofError(self.cronjob.problem(("spec", field), str(error))) from error

    def _lacks(self) -> Iterator[str]:
        """All at once, so that one look at the file mends them."""
        file = self.file
        for command in file.commands:
            try:
                check_pod_exists(file, command, self.target(command), self.around)
            except CronproofError as error:
                yield str(error)
        for kind, name, _, path in missing_references(self.view, self.around, file.env):
            other_way = ", or set the variable under `env`" if "valueFrom" in path else ""
            yield self.cronjob.problem(
                path, f"the {kind} {name} is missing; add it under `manifests`{other_way}"
            )
        yield from (str(file.error(*problem)) for problem in self._wrong_names())

    def _wrong_names(self) -> Iterator[tuple[KeyPath, str]]:
        services = [service.name for service in self.services]
        for name in self.file.servers:
            if services.count(name) > bool(SERVERS[self.file.servers[name]].pod_ports()):
                yield ("servers", name), "a Service of the manifests has this name too"
        for host in self.file.fakes:
            if (
                host.removesuffix(".cluster.local").removesuffix(".svc").removesuffix(f".{self.home}")
                in services
            ):
                yield ("fakes", host), "a Service of the manifests has this name too"
        services = list(dict.fromkeys([*services, *(server.name for server in self.servers())]))
        stores = [*services, *(one.name for one in self.around if one.kind == "PersistentVolumeClaim")]
        for name in sorted(self.file.guarantee.keys() - set(stores)):
            yield ("guarantee", name), f"no server, fake or claim has this name{_choices(name, stores)}"
        for name in self.file.hang_services:
            if name not in services:
                neither = f"{name} is neither a fake nor a Service with TCP ports alone"
                yield ("hang", "service"), f"{neither}{_choices(name, services)}"
        used = [container["image"] for manifest in self.manifests for _, container in manifest.containers()]
        keys = {image_key(image, self.loaders) for image in (*used, self.file.data.get("proxyImage", ""))}
        for key in sorted(self.file.data.get("images", {}).keys() - keys):
            yield ("images", key), f"no container has this image{_choices(key, used)}"


def checked_cronjob(cronjob: Manifest) -> CronJob:
    checked = check_schema(cronjob.data)
    if checked.problems:
        lines = (cronjob.problem(problem.path, problem.message) for _, problem in checked.problems)
        raise CronproofError("\n".join(lines))
    check_shape(cronjob)
    return CronJob(checked.manifest)


def _choices(word: str, names: list[str]) -> str:
    if not names:
        return "; list what the job needs under `manifests`"
    return choices_hint(word, dict.fromkeys(names))


def check_shape(manifest: Manifest) -> None:
    """Only the fields that a drill reads. The API server judges the rest."""

    def expect(kind: type, words: str, *path: Any, required: bool = True) -> None:
        value = manifest.at(*path)
        if (required or value is not None) and not isinstance(value, kind):
            raise CronproofError(manifest.problem(path, f"must be {words}"))

    if manifest.kind in POD_TEMPLATES:
        expect(list, "a list of containers", *POD_TEMPLATES[manifest.kind], "spec", "containers")
        for path, _ in manifest.containers():
            expect(str, "text", *path, "image")
    if manifest.kind in ("Service", "PersistentVolumeClaim"):
        expect(dict, "a mapping", "spec")
    if manifest.kind == "Service":
        expect(dict, "a mapping", "spec", "selector", required=False)
        for path, _ in manifest.entries("spec", "ports"):
            expect(int, "a number", *path, "port")
    if manifest.kind == "StatefulSet":
        for path, _ in manifest.entries("spec", "volumeClaimTemplates"):
            expect(str, "text", *path, "metadata", "name")
    for field in ("data", "stringData"):
        expect(dict, "a mapping", field, required=False)
