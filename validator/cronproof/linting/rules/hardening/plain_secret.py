"""A password, token or key is a plain `env` value.

Everyone who can read the repository, the CronJob, or any of its Jobs and Pods can read it. It goes by the
variable's name, and by passwords inside URLs. Paths, flags and references to a secret store are left alone.
The value is never printed.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.secrets import is_plain_secret
from cronproof.support.words import quoted

HARM = Harm.EXPOSURE
HELP = (
    "change the secret, and read it from a Secret:\n"
    "  valueFrom:\n    secretKeyRef: {name: my-job, key: password}"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        for index, variable in enumerate(container.spec.get("env", ())):
            if "value" in variable and is_plain_secret(variable.get("name", ""), variable["value"]):
                yield Problem(
                    (*container.path, "env", index, "value"),
                    f"{quoted(variable.get('name', ''))} holds a secret in plain text, "
                    "for everyone who can read this file or the Pod",
                )
