"""A container keeps or adds Linux capabilities.

Pod Security `restricted` wants `ALL` dropped, in capitals, and allows only `NET_BIND_SERVICE` to be added.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.words import listing, quoted

HARM = Harm.EXPOSURE
HELP = 'add, in the container:\n  securityContext:\n    capabilities:\n      drop: ["ALL"]'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        capabilities = container.security.get("capabilities", EMPTY)
        if "ALL" not in capabilities.get("drop", ()) and not job.is_windows:
            path = (*container.path, "securityContext", "capabilities", "drop")
            message = (
                f"the container {quoted(container.name)} does not drop ALL, "
                "so it keeps capabilities such as raw sockets"
            )
            yield Problem(path, message, fix=None if "drop" in capabilities else set_to(path, ["ALL"]))
        if "add" in capabilities and (
            added := [name for name in capabilities["add"] if name != "NET_BIND_SERVICE"]
        ):
            message = (
                f"the container adds {listing(map(quoted, added[:5]))}, "
                "which Pod Security `restricted` refuses"
            )
            hint = 'remove `add`, and keep:\n  capabilities:\n    drop: ["ALL"]'
            yield Problem((*container.path, "securityContext", "capabilities", "add"), message, hint)
