"""The fence around a drill's namespace, and the detour that takes the job's calls through the proxy."""

import ipaddress
import ssl
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from cronproof.support.words import listing
from cronproof_e2e.clusters import ClusterAccess, Namespace, Object, pod_spec
from cronproof_e2e.drill.protocols.base import Protocol
from cronproof_e2e.drill.protocols.http import Http
from cronproof_e2e.drill.protocols.opaque import Opaque
from cronproof_e2e.drill.proxy import forwarder
from cronproof_e2e.drill.proxy.proxy import CALLERS, Caller, Proxy
from cronproof_e2e.drill.proxy.relay import Destination
from cronproof_e2e.drill.runners.base import ROLE
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.servers.base import Port, Server, Upstream
from cronproof_e2e.drill.stage.adapt import set_env
from cronproof_e2e.drill.stage.trust import Authority

_PROXY_LABELS = {ROLE: "proxy"}
_DNS_PORT = 53


def fence(allowed: Sequence[dict[str, Any]]) -> Object:
    inside: list[Object] = [{"podSelector": {}}]
    # DNS is open to any address, because a node-local cache has one that no selector matches.
    dns = [{"protocol": protocol, "port": _DNS_PORT} for protocol in ("UDP", "TCP")]
    egress: list[Object] = [{"to": inside}, {"ports": dns}]
    for entry in allowed:
        ports = [{"protocol": "TCP", "port": port} for port in entry.get("ports", ())]
        egress.append({"to": [{"ipBlock": {"cidr": entry["cidr"]}}], **({"ports": ports} if ports else {})})
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": "cronproof-fence"},
        "spec": {
            "podSelector": {},
            "policyTypes": ["Ingress", "Egress"],
            "ingress": [{"from": inside}],
            "egress": egress,
        },
    }


def is_fenced(cluster: ClusterAccess, proxy: Proxy) -> bool:
    """Where the provider does not know, a Pod inside tries the cluster's own API server."""
    if cluster.enforces_network_policy is None:
        return not proxy.probe("kubernetes.default.svc", 443)
    return cluster.enforces_network_policy


def egress_note(cluster: ClusterAccess, allowed: Sequence[dict[str, Any]], is_enforced: bool) -> str:
    exceptions = listing(["DNS", *(entry["cidr"] for entry in allowed)])
    policy = f"A NetworkPolicy denies egress from the namespace, except to {exceptions}"
    if is_enforced:
        return f"{policy}."
    if cluster.has_route_out is False:
        return "The job cannot reach a real service, since this cluster has no route out."
    return f"{policy}, but this cluster does not enforce it. The job may reach whatever any Pod can."


def names_of(
    peers: Iterable[tuple[str, int]], namespace: Namespace, allowed: Sequence[dict[str, Any]]
) -> set[str]:
    """Of the peers that are not the proxy or the job itself, and that the fence lets the job reach."""
    services, names = namespace.list("Service"), {}
    for one in (*namespace.list("Pod"), *services):
        labels = one["metadata"].get("labels", {})
        fronts = (s for s in services if (s["spec"].get("selector") or {"": ""}).items() <= labels.items())
        owner = next(fronts, one) if "containers" in one["spec"] else one
        address = one["spec"].get("clusterIP") or one["status"].get("podIP")
        names[address] = "" if ROLE in labels else owner["metadata"]["name"]
    networks = [ipaddress.ip_network(entry["cidr"]) for entry in allowed]

    def outside(host: str) -> str:
        address = ipaddress.ip_address(host)
        return host if not address.is_loopback and any(address in one for one in networks) else ""

    return {names.get(host, outside(host)) for host, port in peers if port != _DNS_PORT} - {""}


def proxy_pod(image: str, volumes: Sequence[Object]) -> Object:
    """It has each volume at /claim-N. To put their files back with their owners, it must be root."""
    command = ["python3", "-c", Path(forwarder.__file__).read_text()]
    spec = pod_spec(image, command, imagePullPolicy="IfNotPresent")
    for index, source in enumerate(volumes):
        spec["volumes"].append({"name": f"claim-{index}", **source})
        spec["containers"][0]["volumeMounts"].append(
            {"name": f"claim-{index}", "mountPath": f"/claim-{index}"}
        )
        spec["securityContext"], spec["containers"][0]["securityContext"] = {"runAsUser": 0}, {}
    metadata = {"name": "cronproof-proxy", "labels": _PROXY_LABELS}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


@dataclass
class Route:
    """A server or a Service of the user's, and for each caller a Service that leads to the proxy instead."""

    name: str
    server: Server | None
    service: Object | None
    pod_names: Sequence[str] = ()
    """Under which its only Pod is known, as a StatefulSet's is."""
    detours: dict[Caller, str] = field(default_factory=dict)
    _own_ports: dict[tuple[Caller, Port], int] = field(default_factory=dict)

    @property
    def host(self) -> str:
        """Where it is in the cluster. Empty for a server that runs in this process."""
        address = self.service["spec"]["clusterIP"] if self.service else ""
        return self.name if address == "None" else address

    @property
    def service_ports(self) -> list[int]:
        """Clients of a headless Service connect to the Pod's own port."""
        return [
            port["targetPort"]
            if self.host == self.name and isinstance(port["targetPort"], int)
            else port["port"]
            for port in (self.service["spec"]["ports"] if self.service else ())
        ]

    @property
    def ports(self) -> Sequence[Port]:
        return self.server.ports if self.server else list(map(Port, self.service_ports))

    def add_detours(self, namespace: Namespace, own_ports: Iterator[int]) -> None:
        for caller in CALLERS:
            ports = {port: next(own_ports) for port in self.ports}
            self._own_ports |= {(caller, port): own for port, own in ports.items()}
            entries = [
                {"name": f"p{p.number}", "port": p.number, "targetPort": own} for p, own in ports.items()
            ]
            # Other Pods find a server that has no Pod by this Service.
            is_named = caller == "other" and self.server and self.server.kind in SERVERS and not self.service
            name = self.name if is_named else f"cronproof-proxy-{entries[0]['targetPort']}"
            metadata, spec = (
                {"name": name, "labels": _PROXY_LABELS},
                {"selector": _PROXY_LABELS, "ports": entries},
            )
            made = namespace.apply(
                {"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}
            )
            self.detours[caller] = made["spec"]["clusterIP"]

    def listen(self, proxy: Proxy, authority: Authority) -> None:
        for (caller, port), own in self._own_ports.items():
            protocol, dial = partial(self._protocol, port.number), partial(self._dial, proxy, port.number)
            tls = partial(_tls_context, authority, self.detours[caller])
            proxy.listen(own, caller, Destination(self.name, protocol, dial, tls, port.is_tls))

    def is_open(self, proxy: Proxy) -> bool:
        """A ready Pod is not yet a route to it."""
        return any(proxy.probe(self.host, port) for port in self.service_ports)

    def has_detours(self, proxy: Proxy) -> bool:
        return all(proxy.probe(address, self.ports[0].number) for address in self.detours.values())

    def _dial(self, proxy: Proxy, port: int) -> Any:
        if self.server and not self.server.is_started:
            raise ConnectionRefusedError
        return proxy.dial(self.server.upstream(port) if self.server else Upstream(self.host, port))

    def _protocol(self, port: int, opening: bytes) -> Protocol:
        if self.server:
            return self.server.protocol(port)
        if Http.OPENING and Http.OPENING.match(opening):
            return Http()
        for kind in SERVERS.values():
            protocol = kind(self.name).protocol(port)
            if protocol.OPENING.match(opening) if opening and protocol.OPENING else Port(port) in kind.ports:
                return protocol
        return Opaque(is_from_the_start=True)


def redirect(pod: Object, routes: Sequence[Route], namespaces: Sequence[str], caller: Caller) -> None:
    """In the Pod's /etc/hosts, each name of a server leads to its detour. Other Pods go straight there."""
    domains = [f".{name}{tail}" for name in namespaces for tail in ("", ".svc", ".svc.cluster.local")]
    pod["hostAliases"] = []
    for route in routes:
        short = [route.name, *route.pod_names]
        names = [*short, *(name + domain for name in short for domain in domains if "." not in route.name)]
        names += route.server.hosts if route.server else ()
        # One line each, as musl reads no more than 512 bytes of a line.
        pod["hostAliases"] += [
            {"ip": route.detours[caller], "hostnames": [one]} for one in dict.fromkeys(names)
        ]
        if route.host and pod.get("enableServiceLinks", True):
            variable = f"{route.name.upper().replace('-', '_')}_SERVICE_HOST"
            set_env(pod, {variable: route.detours[caller]}, replace=False)
        if route.server:
            route.server.prepare(pod, route.detours[caller])


@cache
def _tls_context(authority: Authority, host: str) -> ssl.SSLContext:
    """It has a certificate for whichever name the client asks for, and for `host` if it asks for none."""

    def choose(connection: Any, name: str | None, _: object) -> None:
        connection.context = _tls_context(authority, name or host)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(authority.certificate_for(host))
        file.flush()
        context.load_cert_chain(file.name)
    context.sni_callback = choose
    return context
