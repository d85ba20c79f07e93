"""A label or annotation is on an object where nothing reads it.

A CronJob passes only its Pod template's metadata on to its Pods. An injector's or autoscaler's annotation on
the CronJob or the Job template has no effect, and a cloud identity belongs on the ServiceAccount. The keys
are listed in `policies/annotations.yaml`.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from cronproof.inputs.policies import policy_file
from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, POD_METADATA, SPEC, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = "move it to `spec.jobTemplate.spec.template.metadata`"

_FOR_AN_INJECTOR = f"{HELP}, and make the proxy a native sidecar, or else the Job never ends"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    on_job = job.spec.get("jobTemplate", EMPTY).get("metadata", EMPTY)
    for metadata, path, owner in (
        (job.metadata, ("metadata",), "CronJob"),
        (on_job, (*SPEC, "jobTemplate", "metadata"), "Job"),
        (job.pod_metadata, POD_METADATA, "Pod"),
    ):
        for group in ("annotations", "labels") if metadata else ():
            for key in metadata.get(group, ()):
                home = _home_of(key)
                if home == "service-account":
                    message = (
                        f"{quoted(key)} is read on the ServiceAccount, so on the {owner} it has no effect"
                    )
                    yield Problem((*path, group, key), message, "move it to the job's ServiceAccount")
                elif (
                    home and key not in job.pod_labels and key not in job.pod_metadata.get("annotations", ())
                ):
                    yield _of_the_pod((*path, group), key, metadata[group][key], owner)


def _of_the_pod(holder: KeyPath, key: str, value: str, owner: str) -> Problem:
    injects = key.endswith("/inject") and value in ("true", "enabled")
    return Problem(
        (*holder, key),
        f"{quoted(key)} is read on the Pod, so on the {owner} it has no effect",
        _FOR_AN_INJECTOR if injects else "",
        shown="strict" if (key, value) == ("prometheus.io/scrape", "false") else "always",
        part_of=(f"{holder[-1]} of the {owner}", quoted(key)),
    )


@lru_cache(maxsize=4096)
def _home_of(key: str) -> str | None:
    if key.startswith("app.kubernetes.io/"):  # most jobs have no other, and so need not read the list
        return None
    for home, known in _known().items():
        if any(key == each or (each[-1] in "/-" and key.startswith(each)) for each in known):
            return str(home)
    return None


@cache
def _known() -> Any:
    return policy_file("annotations.yaml")
