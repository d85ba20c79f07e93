"""A container is privileged, or may gain privileges.

Unless `allowPrivilegeEscalation` is false, a setuid program in the image can become root. Pod Security
`restricted` refuses both.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.words import quoted

HARM = Harm.EXPOSURE
HELP = "add, in the container:\n  securityContext:\n    allowPrivilegeEscalation: false"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        security = container.security
        if security.get("privileged"):
            message = f"the container {quoted(container.name)} is privileged, so it controls its node"
            hint = "write:\n  privileged: false\n  allowPrivilegeEscalation: false"
            yield Problem((*container.path, "securityContext", "privileged"), message, hint)
        elif security.get("allowPrivilegeEscalation", True) and not job.is_windows:
            path = (*container.path, "securityContext", "allowPrivilegeEscalation")
            needs_it = "allowPrivilegeEscalation" in security or any(
                "SYS_ADMIN" in name for name in security.get("capabilities", EMPTY).get("add", ())
            )
            message = f"the container {quoted(container.name)} can become root through a setuid program"
            yield Problem(path, message, fix=None if needs_it else set_to(path, False))
