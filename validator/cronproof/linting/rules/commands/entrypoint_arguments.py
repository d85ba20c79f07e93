"""`args` hold a command, but the image's entry point takes them as its own arguments.

`args` follow the entry point, and only `command` replaces it. With the AWS CLI's image,
`args: [/bin/sh, -c, ...]` runs `aws /bin/sh -c ...`, and `args: [aws, s3]` runs `aws aws s3`. Known entry
points are listed in `policies/images.yaml`.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS

HARM = Harm.FAILURE
HELP = 'replace the entry point:\n  command: ["/bin/sh", "-c"]\n  args: ["aws s3 sync /data s3://archive"]'


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    entrypoint = launch.image.entrypoint
    if launch.command or not launch.words or entrypoint in ("", "none"):
        return
    first, *rest = launch.words[0].split() or [""]
    name = first.rpartition("/")[2]
    if name in (*SHELLS, entrypoint):
        mistake = f"`{name}`"
    elif rest and first[0].isalpha():
        mistake = "several words in one item"
    elif first == "-c" and entrypoint != "git" and launch.words[1:2] and " " in launch.words[1]:
        mistake = "`-c` and a script"
    else:
        return
    message = (
        f"the image's entry point is `{entrypoint}`, which takes {mistake} for a subcommand and refuses it"
    )
    yield Problem(launch.path_of(0), message, harm=launch.image_harm)
