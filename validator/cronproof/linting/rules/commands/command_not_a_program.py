"""The first word of the command is not the name of a program.

No shell reads `command`. The runtime looks for a file with exactly the name of its first item, so a whole
command line, an option, a YAML file, an assignment or a shell's built-in command there never starts. In the
same way, a shell without `-c` takes its argument for the name of a file.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS, read_options

HARM = Harm.FAILURE
HELP = 'give each word an item of its own, or use a shell:\n  command: ["/bin/sh", "-c", "report --once"]'

_BUILT_IN = {"cd", "export", "set", "source", ".", "exec", "eval", "for", "if", "while", "exit"}
# A path may hold a space, as /opt/My App/run does.
_SEVERAL_WORDS = (
    r"(?s)[^/\s]+\s.*|\S*(?:/s?bin/[^/\s]+|\.(?:sh|py))\s.*|.*\s(?:[-/&|>'\"]|\w+://).*|.*\s[^/]*"
)


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    words = launch.words
    calls = [call for call in launch.calls[:3] if call.script]
    is_one_word = len(calls) == len(calls[0].words) == 1 if calls else False
    if launch.inline and is_one_word and re.fullmatch(_SEVERAL_WORDS, calls[0].words[0][:2000]):
        message = "the whole script is in quotes, so the shell looks for a program of that name"
        yield Problem(launch.inline.path, message, "remove the inner quotes")
    if not words or launch.argv != words:
        return
    if cause := _cause(words[0]):
        yield Problem(launch.path_of(0), f"{cause}, so the container never starts")
    elif words[0].rpartition("/")[2] in SHELLS and not launch.inline:
        options, used = read_options(words[1:])
        operand = next(iter(words[1 + used :]), None)
        if operand is None and "c" in options:
            yield Problem(
                launch.path_of(len(words) - 1), "no script follows `-c`, so the shell stops at once"
            )
        elif operand and "s" not in options and re.fullmatch(_SEVERAL_WORDS, operand[:2000].strip()):
            cause = (
                "`-c` and the script are one item"
                if operand[0] == "-"
                else "there is no `-c` before the script"
            )
            effect = "an invalid option" if operand[0] == "-" else "the name of a file"
            yield Problem(launch.path_of(1 + used), f"{cause}, so the shell takes it for {effect}")


def _cause(word: str) -> str | None:
    if word.startswith(("${", "$(", "{{")):  # filled in by something else
        return None
    if re.fullmatch(_SEVERAL_WORDS, word[:2000]):
        return "the whole command line is one item, and the runtime looks for a program of that name"
    if word.startswith("~/"):
        return "only a shell expands the `~` that the command starts with, and no shell runs"
    if word.endswith((".yaml", ".json", ".toml", ".sql")):  # a playbook's `.yml` may have a `#!` line
        return "the command starts with a file of data, where the runtime expects a program"
    if word.startswith("-"):
        return "the command starts with an option, where the runtime expects a program"
    if word in _BUILT_IN or re.match(r"\w+=", word):
        return "the command starts with something that only a shell understands, and no shell runs"
    return None
