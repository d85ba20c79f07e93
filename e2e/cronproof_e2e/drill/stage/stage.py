"""A namespace with the job's servers and the proxy in it, where one trial runs at a time."""

import copy
import itertools
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

from cronproof.kube.connection import ApiError
from cronproof.model.cronjob import CronJob, service_account_of
from cronproof.model.runs import container_id, containers_of
from cronproof.secrets import remember
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import value_at
from cronproof_e2e.clusters import Namespace, Object, condition
from cronproof_e2e.drill.proxy import forwarder
from cronproof_e2e.drill.proxy.proxy import Caller, Proxy
from cronproof_e2e.drill.runners.agent import AgentClient
from cronproof_e2e.drill.runners.base import JobRun, Venue
from cronproof_e2e.drill.runners.direct import PodTemplates, can_run_directly
from cronproof_e2e.drill.runners.watch import Watch, running
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.servers.base import Handler, Port, Server
from cronproof_e2e.drill.spec.drillfile import PodCommand
from cronproof_e2e.drill.spec.manifests import POD_TEMPLATES, Manifest
from cronproof_e2e.drill.spec.subject import Subject
from cronproof_e2e.drill.stage import network
from cronproof_e2e.drill.stage.adapt import Adapter, set_env
from cronproof_e2e.drill.stage.data import Data
from cronproof_e2e.drill.stage.surroundings import SHELL_LABELS, Surroundings
from cronproof_e2e.drill.stage.trust import Authority, trust_authority
from cronproof_e2e.drill.stage.volumes import Volume, claims_of, touch_file
from cronproof_e2e.node_agent import HELD, TRACED

_WORKER_START_SECONDS = 60  # one that watches a folder never calls
_FENCE_SECONDS = 10  # for a new policy to take hold


@dataclass
class _StageSite:
    namespace: Namespace
    host: str
    proxy: Proxy
    execute: Callable[[str, str], str]

    def forward(self, port: int) -> int:
        return self.proxy.forward(self.host, port)

    def serve(self, handler: Handler) -> int:
        return self.proxy.serve(handler)

    def run(self, script: str, stdin: str = "") -> str:
        return self.execute(script, stdin)


class Stage:
    proxy: Proxy
    venue: Venue
    data: Data
    templates: PodTemplates
    egress_note: str

    def __init__(
        self, subject: Subject, namespace: Namespace, stop: threading.Event, images: Mapping[str, str]
    ) -> None:
        self.subject, self.file, self.namespace = subject, subject.file, namespace
        self.watch = Watch(namespace, stop)
        self._adapt = Adapter(subject, namespace.name, images, namespace.cluster.provider != "existing")
        self.around = Surroundings(subject, namespace, self.watch, self._adapt.moved)
        self.servers: dict[str, Server] = {server.name: server for server in subject.servers()}
        """With those of the user's own that the drill can read."""
        self.run: JobRun | None = None
        self.clock_offset = 0
        self._routes: list[network.Route] = []
        self._authority = Authority()
        self._closing = ExitStack()
        self._volume_paths: list[str] = []  # of PersistentVolumes, which a namespace does not take with it

    @property
    def can_run_directly(self) -> bool:
        return bool(self.venue.agent) and can_run_directly(self.venue.cronjob)

    @property
    def unwatched_claims(self) -> list[str]:
        """Those that the job mounts, on a cluster where its operations on files cannot be seen."""
        claims = {claim for mounts in claims_of(self.venue.cronjob.pod).values() for claim in mounts.values()}
        return [] if self.venue.agent else sorted(filter(None, claims))

    @property
    def has_unseen_work(self) -> bool:
        """The job may have effects that are no steps."""
        services = sum(manifest.kind == "Service" for manifest in self.subject.around)
        return bool(self.unwatched_claims or self.file.egress) or services > len(self.subject.services)

    def deploy(self, proxy_image: str, allow_unfenced: bool) -> None:
        namespace, subject, provider = self.namespace, self.subject, self.namespace.cluster.provider
        namespace.apply(network.fence(self.file.egress))
        claims = [
            m.name for m in subject.around if m.kind == "PersistentVolumeClaim" and provider != "existing"
        ]
        sources: list[Object] = [
            {"emptyDir": {}} if provider == "local" else {"persistentVolumeClaim": {"claimName": name}}
            for name in claims
        ]
        relay = namespace.apply(network.proxy_pod(proxy_image, sources))
        self._add_service_accounts()
        applied = {
            (m.kind, m.name): self._apply(m, self._backed(m, relay, claims))
            for m in subject.around
            if m.kind not in POD_TEMPLATES
        }
        self._add_routes([applied["Service", service.name] for service in subject.services])
        workloads = [m for m in subject.around if m.kind in POD_TEMPLATES and not m.is_worker]
        # Where there is a way out, nothing of the user's starts before the fence is known to hold.
        is_sealed = namespace.cluster.has_route_out is False
        if not is_sealed:
            self._connect(relay, allow_unfenced)
        for manifest in workloads:
            self._apply(manifest, self._adapt(manifest))
        cronjob = self._add_cronjob()
        if is_sealed:
            self._connect(relay, allow_unfenced=True)
        self._add_venue(cronjob)
        self.around.await_(lambda: all(map(self.around.is_ready, workloads)), "the servers to be ready")
        self._start_servers()
        self._set_up()
        mounted = {claim for mounts in claims_of(cronjob.pod).values() for claim in mounts.values()}
        volumes = [
            Volume(name, self.proxy, f"/claim-{n}", cronjob.pod)
            for n, name in enumerate(claims)
            if name in mounted
        ]
        self.data = Data(subject, self.around, self.proxy, self.servers, volumes, namespace.name)

    def pod(self, env: Mapping[str, str] | None = None) -> Object:
        """The spec of the job's Pods, with these variables too."""
        spec: Object = copy.deepcopy(self.venue.cronjob.pod)
        spec.pop("activeDeadlineSeconds", None)
        set_env(spec, {name: self._adapt.moved(value) for name, value in (env or {}).items()})
        return spec

    def clear(self) -> None:
        run, self.run = self.run, None
        if run:
            run.remove()
        self.proxy.clear()

    def move_clock(self, seconds: int) -> bool:
        """Ahead of the real one, for the job's next containers and the servers that bear it."""
        if seconds == self.clock_offset:
            return True
        if not self.venue.agent:
            return False
        self.clock_offset = seconds
        services = (r.service for r in self._routes if r.service and self.has_movable_clock(r.name))
        pods = (pod for service in services for pod in self.around.pods(service["spec"]["selector"]))
        containers = [container_id(status) for pod in pods for status in running(pod)]
        return bool(self.venue.agent.ask("move_clock", seconds, containers))

    def has_movable_clock(self, target: str) -> bool:
        return bool(self.venue.agent and target in self.servers and self.servers[target].clock_can_move)

    def may_keep_leases(self, target: str) -> bool:
        """Such as moving the clock would not end."""
        return target not in self.servers or self.servers[target].has_timers

    def bypassed(self) -> list[str]:
        """What the job has reached past the proxy. It is asked once, after the undisturbed runs."""
        if not (agent := self.venue.agent):
            return []
        self.ignore_peers()
        names = network.names_of(agent.peers.copy(), self.namespace, self.file.egress)
        return sorted(names - {*self.file.bookkeeping})

    def ignore_peers(self) -> None:
        """To watch them stops the job at each connection, and only `bypassed` needs them."""
        if self.venue.agent:
            self.venue.agent.send("ignore_peers")

    def complaints(self) -> str:
        """Sentences to append, for a run that went wrong."""
        said = [line for server in self.servers.values() for line in server.complaints()]
        said += [
            f"The job refused the drill's certificate for {name}: have it trust /etc/cronproof-ca/ca.pem."
            for name in sorted(self.proxy.refused_certificate)
        ]
        return "".join(f" {line}" for line in said[:5])

    def close(self, keep: bool) -> None:
        self._closing.close()
        for volume in () if keep else self._volume_paths:
            with suppress(CronproofError):
                self.namespace.api.request("DELETE", volume)

    def _add_routes(self, services: list[Object]) -> None:
        by_name = {service["metadata"]["name"]: service for service in services}
        own_ports = itertools.count(forwarder.CONTROL_PORT + 1)
        for name in by_name | self.servers:
            pods = [
                f"{one.name}-0.{name}"
                for one in self.subject.around
                if one.kind == "StatefulSet" and one.at("spec", "serviceName") == name
                if one.at("spec", "replicas") in (None, 1)
            ]
            self._routes.append(network.Route(name, self.servers.get(name), by_name.get(name), pods))
            self._routes[-1].add_detours(self.namespace, own_ports)
        self.namespace.apply(self._authority.config_map(with_public_roots=bool(self.file.egress)))

    def _reroute(self, pod: Object, caller: Caller) -> None:
        network.redirect(pod, self._routes, (self.namespace.name, self.subject.home), caller)
        if any(route.server for route in self._routes):
            trust_authority(pod, self.subject.ca_bundles)
        set_env(pod, {name: self._adapt.moved(value) for name, value in self.file.env.items()})

    def _add_cronjob(self) -> CronJob:
        manifest = self.subject.cronjob
        cronjob = self._adapt(manifest)
        cronjob["spec"]["suspend"] = True  # the drill starts each run, so that the clock starts none
        pod = CronJob(cronjob).pod
        shell = copy.deepcopy(pod)
        self._reroute(pod, "first")
        applied = self._apply(manifest, cronjob)
        remember(applied)
        try:  # the Job controller would only retry a refused Pod, in silence
            body = {"metadata": {"generateName": f"{manifest.name}-"}, "spec": pod}
            self.namespace.api.request("POST", self.namespace.path("Pod"), query={"dryRun": "All"}, body=body)
        except ApiError as error:
            raise CronproofError(
                manifest.problem((), f"the cluster refuses its Pods: {error.reason}")
            ) from error
        if any(self.subject.target(command) is manifest for command in self.file.commands):
            self._reroute(_idle(shell), "other")
            metadata = {"name": "cronproof-shell", "labels": SHELL_LABELS}
            self._apply(manifest, {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": shell})
        return CronJob(applied)

    def _add_venue(self, cronjob: CronJob) -> None:
        namespace, agent = self.namespace, None
        if connection := namespace.cluster.connect_to_agent():
            on_file = partial(touch_file, self.proxy)
            agent = AgentClient(connection, namespace.name, claims_of(cronjob.pod), on_file, self.watch.wake)
            self._closing.callback(agent.close)
            self.around.agent = agent
            for name in (HELD, TRACED):
                with suppress(ApiError):  # an earlier drill has made it
                    body = {"metadata": {"name": name}, "handler": name}
                    namespace.api.request("POST", "/apis/node.k8s.io/v1/runtimeclasses", body=body)
        seconds = {route.detours["first"]: route.detours["second"] for route in self._routes}
        self.venue = Venue(
            namespace, self.watch, cronjob, self.subject.schedule.zone, seconds, agent, self.file.timeout
        )
        self.templates = PodTemplates(self.venue)
        if self.can_run_directly:
            self.templates.order(self.pod())

    def _connect(self, relay: Object, allow_unfenced: bool) -> None:
        cluster = self.namespace.cluster

        def connected() -> Proxy | None:
            if not condition(pod := self.watch.latest("Pod", relay), "Ready"):
                return None
            with suppress(OSError, CronproofError), ExitStack() as failing:  # it does not listen yet
                proxy = Proxy(cluster.dial(pod, forwarder.CONTROL_PORT), self.watch.wake)
                failing.callback(proxy.close)
                proxy.order(forwarder.PING)
                self._closing.push(failing.pop_all())
                return proxy
            return None

        self.proxy = self.around.await_(connected, "the drill's proxy")
        seconds = _FENCE_SECONDS * (cluster.enforces_network_policy is None)
        is_fenced = bool(self.watch.wait(lambda: network.is_fenced(cluster, self.proxy), seconds, pause=1))
        self.egress_note = network.egress_note(cluster, self.file.egress, is_fenced)
        if not is_fenced and not allow_unfenced:
            raise CronproofError(
                "this cluster does not enforce NetworkPolicy, so the job could reach any production "
                "address in its image or manifests.\n"
                "Use another cluster, or pass --allow-unfenced if that can do no harm."
            )
        for route in self._routes:
            route.listen(self.proxy, self._authority)

    def _start_servers(self) -> None:
        for route in self._routes:
            if route.service and self.around.pods(route.service["spec"]["selector"]):
                self.around.await_(partial(route.is_open, self.proxy), f"the Service {route.name}")
            site = _StageSite(self.namespace, route.host, self.proxy, partial(self._run_in, route.name))
            if route.server:
                self._closing.callback(route.server.close)
                route.server.start(site)
            for kind in () if route.server else SERVERS.values():
                if kind.can_adopt and Port(kind.ports[0].number) in route.ports:
                    self._closing.callback((server := kind(route.name)).close)
                    with suppress(CronproofError):  # it is a pooler, say, or wants a password
                        server.start(site)
                        self.servers[route.name] = server
        for route in self._routes:
            self.around.await_(partial(route.has_detours, self.proxy), f"the way to {route.name}")

    def _run_in(self, service: str, script: str, stdin: str) -> str:
        command = PodCommand(("servers", service), f"service/{service}", None, script, stdin)
        return self.around.run_all([command], self.subject.slot)

    def _set_up(self) -> None:
        """Workers need what `setup` makes, unless it runs in one of them."""
        workers, commands = [one for one in self.subject.around if one.is_worker], self.file.setup
        names = {worker.name for worker in workers}
        first = list(
            itertools.takewhile(
                lambda one: self.subject.target(one).name not in names or one.target == "job", commands
            )
        )
        self.around.run_all(first, self.subject.slot)
        self.proxy.clear()
        for worker in workers:
            self._reroute((data := self._adapt(worker))["spec"], "other")
            self._apply(worker, data)
        self.around.await_(lambda: all(map(self.around.is_ready, workers)), "the workers to be ready")
        for route in (route for route in self._routes if route.name in names and route.service):
            self.around.await_(partial(route.is_open, self.proxy), f"the Service {route.name}")
        if any("port" not in worker for worker in self.file.workers.values()):
            self._await_first_call()
        self.around.run_all(commands[len(first) :], self.subject.slot)

    def _await_first_call(self) -> None:
        """A worker is ready long before it has signed on, and each reset would undo a later sign-on."""

        def has_called() -> bool:
            self.around.check_servers()
            return bool(self.proxy.traffic["other"].steps)

        self.watch.wait(has_called, _WORKER_START_SECONDS, pause=0.1)

    def _apply(self, manifest: Manifest, data: Object) -> Object:
        try:
            if data["kind"] in ("CronJob", "Pod"):  # to apply them would refuse two aliases of one address
                path, query = self.namespace.path(data["kind"]), {"fieldValidation": "Strict"}
                return self.namespace.api.request("POST", path, query=query, body=data)
            return self.namespace.apply(data)
        except ApiError as error:
            raise CronproofError(manifest.problem((), f"the cluster refuses it: {error.reason}")) from error

    def _add_service_accounts(self) -> None:
        """One that the manifests name but do not hold is made, with no rights."""
        for manifest in self.subject.manifests:
            template = POD_TEMPLATES.get(manifest.kind)
            pod = {} if template is None else manifest.at(*template, "spec") or {}
            if (name := service_account_of(pod)) != "default":
                self._apply(
                    manifest, {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}}
                )

    def _backed(self, manifest: Manifest, relay: Object, claims: list[str]) -> Object:
        """The local cluster has no provisioner. A folder of the proxy's Pod is writable and goes with it."""
        claim = self._adapt(manifest)
        if manifest.kind != "PersistentVolumeClaim" or self.namespace.cluster.provider != "local":
            return claim
        index = claims.index(manifest.name)
        name = f"{self.namespace.name}-{index}"
        folder = f"/var/lib/kubelet/pods/{relay['metadata']['uid']}/volumes/kubernetes.io~empty-dir"
        spec = {
            "capacity": {"storage": value_at(claim, ("spec", "resources", "requests", "storage")) or "1Gi"},
            "accessModes": claim["spec"]["accessModes"],
            "claimRef": {"namespace": self.namespace.name, "name": claim["metadata"]["name"]},
            "hostPath": {"path": f"{folder}/claim-{index}", "type": "Directory"},
        }
        self._volume_paths.append(f"/api/v1/persistentvolumes/{name}")
        body = {"metadata": {"name": name}, "spec": spec}
        self.namespace.api.request("POST", "/api/v1/persistentvolumes", body=body)
        return claim


def _idle(pod: Object) -> Object:
    """The job's containers, doing nothing, and free to write to every claim."""
    pod["containers"] += pod.pop("initContainers", ())
    pod.pop("activeDeadlineSeconds", None)
    pod |= {"restartPolicy": "Never", "terminationGracePeriodSeconds": 1}
    claims = {
        v["name"]: v["persistentVolumeClaim"] for v in pod.get("volumes", ()) if "persistentVolumeClaim" in v
    }
    for claim in claims.values():
        claim.pop("readOnly", None)
    for container in containers_of(pod):
        if not container.pop("restartPolicy", None):  # a sidecar goes on serving
            container |= {"command": ["sh", "-c", "while sleep 3600; do :; done"], "args": []}
            for field in ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle"):
                container.pop(field, None)
        for mount in container.get("volumeMounts", ()):
            if mount["name"] in claims:
                mount.pop("readOnly", None)
    return pod
