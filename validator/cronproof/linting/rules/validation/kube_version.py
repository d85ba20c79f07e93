"""The Kubernetes version given with `--kube-version` lacks a field, or has its feature gate off.

A server refuses a field that it lacks, and silently drops one whose gate is off. A native sidecar then
becomes an init container that never ends. The gates are taken to have their defaults.
"""

import re
from collections.abc import Iterator

from cronproof.inputs.schema.releases import is_on
from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = 'remove the field, or name the version that the cluster really runs:\n  kubeVersion: "1.34"'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if is_on("RelaxedEnvironmentVariableValidation", context.policy.kube_minor):
        return
    for container in job.containers:
        for index, variable in enumerate(container.spec.get("env", ())):
            if not re.fullmatch(r"[-._a-zA-Z][-._a-zA-Z0-9]*", name := variable.get("name", "A")):
                yield Problem(
                    (*container.path, "env", index, "name"),
                    f"the variable name {quoted(name.partition('=')[0])} needs Kubernetes 1.32; "
                    f"1.{context.policy.kube_minor} refuses it",
                    "use letters, digits, `_`, `-` and `.`, with no digit first:\n  - name: MY_SETTING",
                )
