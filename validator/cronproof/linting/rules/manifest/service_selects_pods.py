"""A Service in the same namespace selects the job's Pods.

While the job runs, the Service sends it a share of real traffic, which it does not answer. Objects without a
namespace are compared only within one folder or rendered set. A Service that is the Pod's `subdomain`, or
whose named target ports the Pod lacks, is left alone. One that was probably made for the job, as for a Spark
driver, is reported under `strict` only: no workload in view is behind it, and the job declares a port or has
nearly its name. So is one whose only port is for metrics, since at worst a scrape fails.
"""

from collections.abc import Iterator
from typing import Any

from cronproof.linting.context import Context
from cronproof.linting.neighbours import behind
from cronproof.model.cronjob import POD_METADATA, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import mappings_at
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = "give the job's Pods labels of their own:\n  labels:\n    app.kubernetes.io/name: my-app-cron"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for service in context.unit.services_selecting(job.pod_labels):
        spec = service.manifest["spec"]
        is_meant = spec.get("type") == "ExternalName" or job.pod.get("subdomain") == service.name
        if not is_meant and _reaches(spec.get("ports"), job):
            yield Problem(
                (*POD_METADATA, "labels", next(iter(spec["selector"]))),
                f"the Service {quoted(service.name)} ({service.where}) "
                "selects the job's Pods, and sends them its traffic",
                shown="strict"
                if _is_made_for(job, service, context.unit) or _is_only_scraped(spec)
                else "always",
                part_of=("labels", f"the Service {quoted(service.name)}"),
                mended_in="a selector",
            )


def _is_made_for(job: CronJob, service: Member, unit: UnitView) -> bool:
    name = str(job.metadata.get("name"))
    serves = any("ports" in container.spec for container in job.containers)
    return (serves or name == service.name or name.endswith(f"-{service.name}")) and not behind(service, unit)


def _is_only_scraped(spec: Mapping) -> bool:
    names = [str(port.get("name")) for port in mappings_at(spec, "ports")]
    return bool(names) and all(name.endswith("metrics") for name in names)


def _reaches(ports: Any, job: CronJob) -> bool:
    """A numbered target port reaches a Pod whatever ports that has."""
    listed = ports if isinstance(ports, list) else []
    targets = [port.get("targetPort") for port in listed if isinstance(port, dict)]
    names = [port.get("name") for container in job.containers for port in container.spec.get("ports", ())]
    return not targets or any(
        not isinstance(target, str) or target.isdigit() or target in names for target in targets
    )
