"""A Pod on the node's network calls a Service by name, but uses the node's resolver.

With `hostNetwork`, the default `dnsPolicy` falls back to the node's, which does not know the cluster's names.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.runtime.containers import launches_of
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = "add, in the Pod's spec:\n  dnsPolicy: ClusterFirstWithHostNet"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    pod = job.pod
    if not pod.get("hostNetwork") or pod.get("dnsPolicy") in ("ClusterFirstWithHostNet", "None"):
        return
    from cronproof.linting.runtime.addresses import addresses_of, service_at

    aliases = {name for alias in pod.get("hostAliases", ()) for name in alias.get("hostnames", ())}
    for launch in launches_of(job, context.unit, every=True):
        for host in (address.host for address in addresses_of(launch) if address.host not in aliases):
            if re.search(r"\.svc(?:\.cluster\.local\.?)?$", host) or service_at(host, context.unit):
                yield Problem(
                    (*POD, "hostNetwork"),
                    f"on the host network it asks the node's resolver, which does not know {quoted(host)}",
                    fix=set_to((*POD, "dnsPolicy"), "ClusterFirstWithHostNet"),
                )
                return
