"""A liveness or startup probe asks for a port on which the job does not listen.

The probe fails, and the kubelet kills every run that lasts longer than its threshold. Such probes are usually
copied from a Deployment. The rule fires where the job runs only known clients and tools. Under `strict` it
also fires for any other program, if the container does not declare the port.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import EMPTY
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import duration

HARM = Harm.MISTAKE
HELP = "remove the probe, and bound the run in `jobTemplate.spec` instead:\n  activeDeadlineSeconds: 600"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    job, spec = launch.job, launch.container.spec
    if "livenessProbe" not in spec and "startupProbe" not in spec:
        return
    has_company = len(job.containers) > 1 and (
        not launch.is_alone or any(c.is_sidecar for c in job.containers)
    )
    if has_company or job.pod.get("hostNetwork") or launch.has_word("^(?:port-forward|serve|proxy|rcd)$"):
        return
    for field in ("livenessProbe", "startupProbe"):
        probe = spec.get(field, EMPTY)
        handler = probe.get("httpGet") or probe.get("tcpSocket") or probe.get("grpc")
        command = " ".join(probe.get("exec", EMPTY).get("command", ()))
        if re.search(r"\b(?:curl|wget) [^|;]*\b(?:localhost|127\.0\.0\.1)\b[^|;]*$", command[:2000]):
            handler = probe["exec"]
        if (
            not handler
            or handler.get("host")
            or (isinstance(handler.get("port"), str) and not spec.get("ports"))
        ):
            continue
        is_sure = launch.runs_only("clients", "local")
        if is_sure or not spec.get("ports"):
            tries = probe.get("failureThreshold") or 3
            seconds = probe.get("initialDelaySeconds", 0) + tries * (probe.get("periodSeconds") or 10)
            cause = (
                "nothing that the job runs listens on a port" if is_sure else "the container declares no port"
            )
            yield Problem(
                (*launch.container.path, field),
                f"{cause}, so its `{field}` fails and kills a run after about {duration(seconds)}",
                shown="always" if is_sure else "strict",
            )
