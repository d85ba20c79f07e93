"""An object that the Pod needs is in another namespace.

A Pod can use only the Secrets, ConfigMaps, claims and ServiceAccount of its own namespace, and a Service's
short name resolves only there. The rule fires when the job's file or target has the object, but only
elsewhere. A copy may exist out of view.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import data_of, described, unless_excused
from cronproof.linting.runtime.addresses import addresses_of
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.references import references_of
from cronproof.support.keypaths import mapping_at
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = "create the object in the job's namespace, or move the job to the object's"

# In the annotations of an object that is copied to other namespaces.
_COPIERS = ("reflect", "replicat", "kubed")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for reference in references_of(job) if job.namespace else ():
        namesakes = context.unit.namesakes(reference.kind, reference.name)
        is_here = any(each.namespace in ("", job.namespace) or "$" in each.namespace for each in namesakes)
        others = [each for each in namesakes if each.unit == context.unit.own.unit]
        is_copied = any(
            word in str(mapping_at(each.manifest, "metadata")) for each in others for word in _COPIERS
        )
        is_made = reference.kind == "Secret" and data_of(context.unit, "Secret", reference.name) is not None
        if others and not (is_here or is_copied or is_made or reference.name == "default"):
            yield Problem(
                reference.path,
                f"{described(others[0])} is in the namespace {quoted(others[0].namespace)}, "
                f"where a Pod in {quoted(job.namespace)} cannot use it",
                shown=unless_excused(context.unit),
            )
    for launch in context.launches if job.namespace and context.unit.has_any("Service") else ():
        yield from _short_names(launch)


def _short_names(launch: Launch) -> Iterator[Problem]:
    unit = launch.unit
    for address in addresses_of(launch):
        namesakes = unit.namesakes("Service", address.host)
        services = [each for each in namesakes if each.unit == unit.own.unit]
        if services and not any(each.namespace in ("", launch.job.namespace) for each in namesakes):
            yield Problem(
                address.path,
                f"{described(services[0])} is in the namespace {quoted(services[0].namespace)}, "
                "so its short name does not resolve from the job's",
                "call it by its full name:\n  http://my-app.my-namespace.svc",
                shown=unless_excused(unit),
            )
