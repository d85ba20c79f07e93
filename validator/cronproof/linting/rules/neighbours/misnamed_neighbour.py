"""The job names an object that is not there, beside one that it probably means.

A Service was renamed and the job still calls the old name, or kustomize gave a ConfigMap a hash suffix that
did not reach the job. A Service counts if it has the port that the job calls, and nearly the name. A name
that a workload uses too is taken to come from elsewhere.
"""

import re
from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, unless_excused, without_hash, workloads
from cronproof.linting.runtime.addresses import addresses_of, service_port
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.references import references_of
from cronproof.model.unit import Member, UnitView
from cronproof.support.words import closest, quoted

HARM = Harm.LIKELY_FAILURE
HELP = "use the object's present name"

_HASH_HELP = "give the generator the job's namespace, so that kustomize rewrites the name in both"
# Operators of databases make the Services with these endings.
_ANOTHER_ON_PURPOSE = r"^localhost$|\b(?:test|staging|replica|standby)\b|-(?:r[wo]?|primary|pooler)$"
# A team adds these beside a Service that a chart or an operator makes.
_TWIN = r"-(?:exporter|external|lb|loadbalancer|metrics|nodeport|public)"
_MAX_SERVICES = 200  # compared with one name


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    unit = context.unit
    for reference in references_of(job):
        hashed = unit.look_up(_by_name_before_its_hash, (reference.kind, reference.name))
        if hashed and not unit.namesakes(reference.kind, reference.name):
            message = f"there is no {reference.kind} {quoted(reference.name)}, only {described(hashed[0])}"
            yield Problem(reference.path, f"{message}, so the Pod never starts", _HASH_HELP)
    in_namespace = rf"([-a-z0-9]+)(?:\.{re.escape(job.namespace)}(?:\.svc(?:\.cluster\.local\.?)?)?)?"
    for launch in context.launches if unit.has_any("Service") else ():
        for address in addresses_of(launch):
            host = re.fullmatch(in_namespace, address.host)
            if host and address.port and (meant := _meant_service(host[1], address.port, unit)):
                yield Problem(
                    address.path,
                    f"no Service is named {quoted(host[1])}; did you mean {described(meant)}, "
                    f"which has port {address.port}?",
                    shown="always" if _is_slip(host[1], meant.name) else unless_excused(unit),
                )


def _by_name_before_its_hash(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    for kind in ("ConfigMap", "Secret"):
        for member in unit.everywhere(kind):
            if (name := without_hash(member.name)) != member.name:
                yield (kind, name), member


def _meant_service(name: str, port: int, unit: UnitView) -> Member | None:
    if (
        re.search(_ANOTHER_ON_PURPOSE, name)
        or unit.namesakes("Service", name)
        or unit.look_up(_by_word, name)
    ):
        return None
    serving = {
        each.name: each
        for each in unit.objects("Service")[:_MAX_SERVICES]
        if service_port(each, port) and not re.fullmatch(_TWIN, each.name.removeprefix(name))
    }
    if near := closest(name, serving):
        return serving[near]
    akin = [each for other, each in serving.items() if other.split("-")[0] == name.split("-")[0]]
    return akin[0] if len(akin) == len(serving) == 1 else None


def _by_word(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    for workload in workloads(unit):
        settings = [[each.get(field) for field in ("env", "command", "args")] for each in workload.containers]
        yield from ((word, workload.member) for word in set(re.findall(r"[-a-z0-9]+", str(settings))))


def _is_slip(name: str, other: str) -> bool:
    """An operator adds Services whose names differ by a whole part, such as `db-rw` beside `db`."""
    return name.count("-") == other.count("-") and bool(closest(name, [other])) and name[-2:] == other[-2:]
