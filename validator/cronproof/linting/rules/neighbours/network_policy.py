"""A NetworkPolicy drops the job's connections.

Policies select Pods by label, and a job's Pods rarely have the application's. The rule follows each address
in the job's command and variables: the job must be let out to DNS and to that port, and the Pods behind a
Service must let it in. Policies add up, so one out of view may allow the traffic. Beside a policy of another
kind, such as Cilium's or Calico's, nothing is judged. If the job reaches one Service, another that only an
`envFrom` names is reported under `strict` only, since such settings serve the whole application. So is a job
that is cut off, but names no address and runs no known client.
"""

import re
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

from cronproof.linting.context import Context
from cronproof.linting.neighbours import (
    Workload,
    behind,
    described,
    label_keys,
    may_select,
    selector_key,
    selects,
    unless_excused,
)
from cronproof.linting.rules.neighbours import OTHER_POLICIES
from cronproof.linting.runtime.addresses import Address, addresses_of, service_at, service_port
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.model.cronjob import EMPTY, POD_METADATA, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import list_at, mapping_at, mappings_at
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = (
    "allow the job's Pods, in the policy's `from` or in an egress policy of their own:\n"
    "  - podSelector:\n      matchLabels:\n        app.kubernetes.io/name: my-job"
)

_NAME_LABEL = "kubernetes.io/metadata.name"
_DNS_PORTS = (53, 5353)


class _Pods(NamedTuple):
    """One end of a connection."""

    namespace: str
    labels: Mapping


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if (
        not context.unit.has_any("NetworkPolicy")
        or job.pod.get("hostNetwork")
        or any(map(context.unit.has_any, OTHER_POLICIES))
    ):
        return
    own = _Pods(job.namespace, job.pod_labels)
    policies, rules = _isolation(own, "Egress", context.unit)
    if policies and not rules:
        # A policy that singles the job out means to cut it off.
        is_meant = any(mapping_at(each.manifest, "spec", "podSelector") for each in policies)
        is_online = any(launch.calls_of(*programs_that_are("clients")) for launch in context.launches)
        if is_online or not (is_meant or all(launch.runs_only("local") for launch in context.launches)):
            message = f"{described(policies[0])} denies all egress, and no policy in view lets the job out"
            is_needed = is_online or any(map(addresses_of, context.launches))
            shown = unless_excused(context.unit) if is_needed else "strict"
            yield Problem((*POD_METADATA, "labels"), message, shown=shown, mended_in="NetworkPolicy")
        return
    direct = (
        each for each in context.launches if "https_proxy" not in map(str.lower, each.environment.variables)
    )
    addresses = (address for launch in direct for address in addresses_of(launch))
    causes = {address: _blocked(address, own, policies, rules, context.unit) for address in addresses}
    reaches_one = any(not cause and service_at(each.host, context.unit) for each, cause in causes.items())
    blocked = [(each, cause) for each, cause in causes.items() if cause]
    needed = [
        pair for pair in blocked if pair[0].is_called or not (reaches_one and "envFrom" in pair[0].path)
    ]
    for address, cause in (needed or blocked)[:1]:
        shown = unless_excused(context.unit) if needed else "strict"
        yield Problem(address.path, cause, shown=shown, mended_in="NetworkPolicy")


def _isolation(pods: _Pods, direction: str, unit: UnitView) -> tuple[list[Member], list[Mapping]]:
    """The policies that isolate these Pods in one direction, and all their rules for it."""
    policies, rules = [], []
    for policy in unit.in_namespace(pods.namespace).look_up(_by_selector, *label_keys(pods.labels)):
        spec = mapping_at(policy.manifest, "spec")
        types = list_at(spec, "policyTypes") or ["Ingress", *(["Egress"] if spec.get("egress") else [])]
        if direction in types and may_select(mapping_at(spec, "podSelector"), pods.labels):
            policies.append(policy)
            rules += [rule or {} for rule in list_at(spec, direction.lower())]
    return policies, rules


def _by_selector(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    for policy in unit.objects("NetworkPolicy"):
        yield selector_key(mapping_at(policy.manifest, "spec", "podSelector")), policy


def _blocked(
    address: Address, own: _Pods, policies: list[Member], rules: list[Mapping], unit: UnitView
) -> str | None:
    service = service_at(address.host, unit)
    if address.host in ("localhost", "127.0.0.1") or not (service or address.is_called):
        return None
    limited = (
        policies and f"{described(policies[0])} limits the job's egress, and no policy in view lets it reach"
    )
    is_name = not address.host[-1].isdigit()
    if policies and is_name and not any(_allows_dns(rule) for rule in rules):
        return f"{limited} DNS"
    if service is None:
        is_external = re.search(r"\.(?:com|org|net|io|dev|cloud)$", address.host)
        is_open = (_has_port(rule, address.port) and _reaches_outside(rule) for rule in rules)
        if policies and is_external and not any(is_open):
            return f"{limited} {quoted(address.host)}"
        return None
    port = service_port(service, address.port)
    target = port and port.get("targetPort", port.get("port"))
    for workload in behind(service, unit):
        other = _Pods(service.namespace or own.namespace, workload.labels)
        number = _number(target, workload)
        if policies and not any(_allows(rule, "to", own, other, number, unit) for rule in rules):
            return f"{limited} the Service {quoted(service.name)}"
        guards, admitted = _isolation(other, "Ingress", unit)
        if guards and not any(_allows(rule, "from", other, own, number, unit) for rule in admitted):
            return (
                f"{described(guards[0])} guards the Pods of the Service {quoted(service.name)}, "
                "and no policy in view admits the job's"
            )
    return None


def _number(target: Any, workload: Workload) -> int | None:
    named = (port for container in workload.containers for port in mappings_at(container, "ports"))
    number = next((port.get("containerPort") for port in named if port.get("name") == target), target)
    return number if target and isinstance(number, int) else None


def _allows(rule: Mapping, side: str, home: _Pods, other: _Pods, port: int | None, unit: UnitView) -> bool:
    peers = mappings_at(rule, side)
    return _has_port(rule, port) and (not peers or any(_may_be(peer, home, other, unit) for peer in peers))


def _may_be(peer: Mapping, home: _Pods, other: _Pods, unit: UnitView) -> bool:
    if "ipBlock" in peer:
        return True
    if not may_select(mapping_at(peer, "podSelector"), other.labels):
        return False
    if peer.get("namespaceSelector") is None:
        return home.namespace == other.namespace or not (home.namespace and other.namespace)
    selector = mapping_at(peer, "namespaceSelector")
    namespace = unit.named("Namespace", other.namespace)
    if other.namespace and (namespace or _keys(selector) <= {_NAME_LABEL}):
        labels = mapping_at(namespace.manifest, "metadata", "labels") if namespace else EMPTY
        return selects(selector, labels | {_NAME_LABEL: other.namespace})
    return True


def _keys(selector: Mapping) -> set[str]:
    expressions = mappings_at(selector, "matchExpressions")
    return {*map(str, mapping_at(selector, "matchLabels")), *(str(each.get("key")) for each in expressions)}


def _has_port(rule: Mapping, number: int | None) -> bool:
    """A port that is named, or not known, may be any."""
    ports = mappings_at(rule, "ports")
    ranges = [(port.get("port"), port.get("endPort", port.get("port"))) for port in ports]
    return (
        not ports
        or number is None
        or any(
            not (isinstance(low, int) and isinstance(high, int)) or low <= number <= high
            for low, high in ranges
        )
    )


def _allows_dns(rule: Mapping) -> bool:
    peers = mappings_at(rule, "to")
    leaves_namespace = not peers or any("ipBlock" in peer or "namespaceSelector" in peer for peer in peers)
    return leaves_namespace and any(_has_port(rule, port) for port in _DNS_PORTS)


def _reaches_outside(rule: Mapping) -> bool:
    peers = mappings_at(rule, "to")
    return not peers or any("ipBlock" in peer for peer in peers)
