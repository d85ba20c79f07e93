"""`runAsNonRoot` is set with no `runAsUser`, and the image runs as root or as a user with no number.

The kubelet then refuses to start the container, with `CreateContainerConfigError`. The user of each public
image is listed in `policies/images.yaml`. OpenShift gives every Pod a UID, so a job whose target, namespace,
annotations, images or neighbours name OpenShift is left alone; for others there, turn this rule off.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = "add, beside `runAsNonRoot`:\n  runAsUser: 10001"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    path, is_required = launch.job.security_setting(launch.container, "runAsNonRoot")
    if is_required and launch.user is None and (user := launch.image.user) and not launch.is_on_openshift:
        who = "root" if user == "root" else f"`{user}`, which is not a number"
        yield Problem(
            path,
            f"the image {quoted(launch.image.name)} runs as {who}, and there is no `runAsUser`, "
            "so under `runAsNonRoot` the kubelet never starts it",
        )
