"""An option and its value are one item of `command` or `args`.

Nothing splits `--format custom` at the space, so the program sees one unknown option. The value of an option
that takes further options, such as `--extra-args`, is left alone.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS

HARM = Harm.MISTAKE
HELP = "join them with `=`, or give each an item of its own:\n  - --format=custom"

_TAKES_OPTIONS = r"(?i)-[ceo]|--?[-\w]*(?:args?|arguments|opts?|options?|flags|params|command|cmd)"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    program = launch.calls[0].program if launch.calls else ""
    if launch.inline or program in (*SHELLS, "echo", "printf", "ssh", "su"):
        return
    for index, (before, word) in enumerate(zip(("", *launch.words), launch.words, strict=False)):
        if index == 1 and launch.command and _is_command_line(word, program):
            message = "several words are one argument, which the program does not split"
            yield Problem(launch.path_of(index), message, "give each word an item of its own")
        match = re.match(
            r"(--[A-Za-z][-\w.]*|-[A-Za-z][a-z]*) +\S|(--[A-Za-z][-\w.]*)=[^\s'\"]* +--[a-z]", word
        )
        option = match and (match[1] or match[2])
        if not option or re.fullmatch(_TAKES_OPTIONS, before) or (index == 0 and launch.command):
            continue
        # A one-letter option gets its value with a space in front, which a script or a number survives.
        is_harmless = re.match(r"-[ce] |-[A-Za-z] +[0-9]+$", word)
        if not is_harmless and not (match and match[2] and re.fullmatch(_TAKES_OPTIONS, option)):
            message = (
                f"`{option[:60]}` and what follows it are one argument, which the program does not split"
            )
            yield Problem(launch.path_of(index), message)


def _is_command_line(word: str, program: str) -> bool:
    """A wrapper script may be meant to take one."""
    if program in ("aws", "gcloud", "helm", "kubectl", "rclone", "restic"):
        return bool(re.match(r"[a-z][-\w]* \S", word))
    is_wrapper = re.search(r"\.sh$|entry|wrap|run|exec|watch", program)
    return not is_wrapper and bool(
        re.match(r"[\w./]+\.(?:py|js|rb|php) \S|[a-z][-\w:]*(?: [-\w:]+)*? --[a-z]", word[:500])
    )
