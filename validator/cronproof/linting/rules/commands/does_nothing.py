"""The container has no work: it starts a shell or an interpreter with nothing to run.

With no `command` or `args`, an image such as `busybox` or `python` finds no input and exits with 0. Every run
succeeds, and nothing is done.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS
from cronproof.support.words import quoted

HARM = Harm.SILENT_LOSS
HELP = 'say what to run:\n  command: ["/bin/sh", "-c", "find /data -mtime +30 -delete"]'


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    if not launch.is_alone or launch.job.pod.get("initContainers") or launch.container.spec.get("stdin"):
        return
    if not launch.words and launch.image.default == "nothing":
        message = (
            f"with no command, the image {quoted(launch.image.name)} exits at once, and the run succeeds"
        )
        yield Problem((*launch.container.path, "image"), message, harm=launch.image_harm)
    elif len(launch.argv) == 1 and launch.calls[0].program in SHELLS:
        yield Problem(
            launch.path_of(0), "the shell is given no script, so it exits at once, and the run succeeds"
        )
