"""The job calls a Service on a port that the Service does not have.

A Service listens on its `port`, not on its `targetPort`, so the connection never opens. Addresses are read
from the command and from variables. A headless Service, whose name leads straight to its Pods, is left alone.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described
from cronproof.linting.runtime.addresses import addresses_of, service_at
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import mapping_at, mappings_at
from cronproof.support.words import listing

HARM = Harm.LIKELY_FAILURE
HELP = "call the Service's own `port`:\n  curl --fail http://my-app:80/tasks/nightly"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches if context.unit.has_any("Service") else ():
        for address in addresses_of(launch):
            service = service_at(address.host, context.unit)
            spec = mapping_at(service.manifest, "spec") if service else EMPTY
            ports = [port.get("port") for port in mappings_at(spec, "ports")]
            is_direct = spec.get("clusterIP") == "None" or spec.get("type") == "ExternalName"
            is_known = ports and all(isinstance(port, int) for port in ports)
            if service and address.port and is_known and not is_direct and address.port not in ports:
                yield Problem(
                    address.path,
                    f"the job calls port {address.port}, "
                    f"but {described(service)} listens only on {listing(ports)}",
                )
