"""The job installs packages, but does not run as root or cannot write to its root filesystem.

`apk add` and `apt-get install` then fail on every run, and apt also fails once all capabilities are dropped,
or with no `update` before it. `pip install`, `npm install -g` and `gem install` fail on a read-only root
unless they write to a volume. A failure that the script tolerates counts only if it then runs the missing
tool. Build the tools into the image; the job also stops depending on a package mirror.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import EMPTY
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.LIKELY_FAILURE
HELP = "use an image that already has the tools, or build them into one:\n  RUN apk add --no-cache curl"

_PROGRAM_OF = {"awscli": "aws", "default-mysql-client": "mysql", "postgresql-client": "psql"}
_ELSEWHERE = r"^(?:--(?:target|prefix|root|install-dir)|-t$)|venv|activate|HOME|PIP_|(?i:NPM_)|GEM_|USERBASE"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    yield from list(_system_packages(launch)) or _without_an_index(launch)
    if launch.container.security.get("readOnlyRootFilesystem"):
        for call in launch.calls:
            if not call.is_tested and _installs_libraries(call) and not _has_a_place_of_its_own(launch):
                cause = "the root filesystem is read-only"
                yield Problem(
                    launch.place(call), f"`{call.program}`{call.where} cannot install, since {cause}"
                )
                return


def _without_an_index(launch: Launch) -> Iterator[Problem]:
    """Images on Debian or Ubuntu are built without apt's lists, which only `update` fetches."""
    apts = launch.calls_of("apt", "apt-get")
    if (
        apts
        and launch.image.sh.endswith("dash")
        and launch.is_followed
        and not launch.has_word(r"^-*update$|^-U$")
    ):
        before = launch.calls[: launch.calls.index(apts[0])]
        is_first = all(
            not call.script or call.program in programs_that_are("local", "built-in") - {"."}
            for call in before
        )
        is_new = not launch.image.lacks.isdisjoint(_programs_of(apts[0]))
        if is_first and is_new and "install" in apts[0].operands:
            yield Problem(
                launch.place(apts[0]),
                f"`{apts[0].program}`{apts[0].where} cannot install, since the image has no list of packages",
                "fetch the list first:\n  apt-get update",
            )


def _programs_of(install: Call) -> set[str]:
    return {_PROGRAM_OF.get(each, each) for each in install.operands}


def _needed(launch: Launch) -> set[str]:
    """The programs that the image lacks, and that the job surely runs."""
    may_find_it = "PATH" in launch.environment.variables or launch.has_word("^PATH=")
    if may_find_it or launch.calls_of(*programs_that_are("lookups")):
        return set()
    calls = launch.calls_of(*launch.image.lacks)
    return {call.words[0] for call in calls if not (call.is_tested or call.is_conditional)}


def _installs_libraries(call: Call) -> bool:
    is_module = call.program.startswith("python") and call.words[1:3] == ("-m", "pip")
    if call.program == "npm":
        return call.operands[:1] in (("i",), ("install",)) and call.has("-g", "--global")
    return (is_module or call.program in ("pip", "pip3", "gem")) and "install" in call.operands[:2]


def _has_a_place_of_its_own(launch: Launch) -> bool:
    """For Python's, Node's or Ruby's packages."""
    is_moved = launch.has_word(_ELSEWHERE) or re.search(_ELSEWHERE, " ".join(launch.environment.variables))
    has_volume = any(
        re.match(r"/(?:root|home|usr|opt|\.local)\b|.*venv", folder) for folder in launch.mount_paths
    )
    return has_volume or bool(launch.mount_paths and (is_moved or not launch.environment.is_whole))


def _system_packages(launch: Launch) -> Iterator[Problem]:
    job, container = launch.job, launch.container
    installers, capabilities = programs()["installers"], container.security.get("capabilities", EMPTY)
    is_named = launch.user is None and launch.image.user not in ("", "root")
    if container.security.get("readOnlyRootFilesystem"):
        cause = "the root filesystem is read-only"
    elif launch.user or is_named or job.security_setting(container, "runAsNonRoot")[1]:
        cause = "the container does not run as root"
    elif (
        "ALL" in capabilities.get("drop", ())
        and not capabilities.get("add")
        and not launch.has_word("Sandbox")
    ):
        cause, installers = (
            "it has no capability to change to its own user",
            {name: installers[name] for name in ("apt", "apt-get")},
        )
    else:
        return
    installs = launch.calls_of(*installers)
    needed = _needed(launch) if installs else set()
    for call in installs:
        is_elsewhere = call.has("--root", "-p", "--installroot", "-o")
        is_spare = call.is_tested and needed.isdisjoint(_programs_of(call))
        if not (is_spare or is_elsewhere or set(installers[call.program].split()).isdisjoint(call.words)):
            yield Problem(launch.place(call), f"`{call.program}`{call.where} cannot install, since {cause}")
            return
