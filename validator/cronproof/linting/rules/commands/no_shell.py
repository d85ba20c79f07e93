"""The command uses shell syntax, but no shell runs.

The runtime hands each item to the program as it is. `&&`, `|`, `>`, `$NAME`, `$(date)`, `*` and quotes are
then plain text. Kubernetes itself expands only `$(NAME)`, for a variable in `env`. An item that is a script
for an interpreter or for another shell is left alone.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS

HARM = Harm.MISTAKE
HELP = 'write `$(NAME)` for a variable, or use a shell:\n  command: ["/bin/sh", "-c", "report && upload"]'

_OPERATORS = {"&&", "||", "|", ">", ">>", "<", "2>", "2>&1", "&>", "&", ";"}
# They give their arguments to a shell, or have a language of their own with the same signs.
_INTERPRETERS = {*SHELLS, "su", "ssh", "watch", "eval", "awk", "sed", "jq", "yq", "expr", "test", "["}
_INTERPRETERS |= {"envsubst", "pwsh", "powershell", "cmd", "make", "parallel", "script"}
_BEFORE_A_SCRIPT = (
    r"-[a-z]*[ce]|-r|--(?:command|cmd|eval|exec\w*|execute|script|query|[-\w]*(?:template|hook))"
)
_DELIMITER = r"-[FdtsR]|--[-\w]*(?:sep|delim|terminat)[-\w]*"
_PLAIN = re.compile(r"[-\w=./:,]*")


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    if launch.inline or (launch.words and launch.argv == launch.words and " " in launch.words[0]):
        return
    for index, (before, word) in enumerate(zip(("", *launch.words), launch.words, strict=False)):
        if word.rpartition("/")[2] in _INTERPRETERS:
            return
        if _PLAIN.fullmatch(word):
            continue
        is_script = re.fullmatch(_BEFORE_A_SCRIPT, before) or re.fullmatch(
            _BEFORE_A_SCRIPT, word.partition("=")[0]
        )
        # An entry point that is not known may well hand a whole command line to a shell.
        is_line = not launch.argv and not word.startswith("-") and len(word.split()) > 1
        if not (is_script or is_line or re.fullmatch(_DELIMITER, before)) and (cause := _cause(word, launch)):
            yield Problem(launch.path_of(index), f"no shell runs, so the program gets {cause}")
            return


def _cause(word: str, launch: Launch) -> str | None:
    program = launch.calls[0].program if launch.calls else ""
    is_exec_end = word == ";" and not {"-exec", "-execdir", "-ok"}.isdisjoint(launch.words)
    if (word in _OPERATORS and not is_exec_end) or re.fullmatch(r"2?>>? ?/\S+", word):
        return f"`{word.partition('/')[0].strip()}` and what follows as arguments"
    if re.fullmatch(r"--?[-\w]+;", word):
        return "`;` and what follows as arguments"
    if re.search(r"\$\(\(.*\)\)", word[:2000]):
        return "the text of `$((...))`, not its result"
    if re.search(
        r"\$\((?:date|hostname|pwd|whoami)\)|\$\([a-z]+ [^)]+\)|`(?:date|cat|hostname)\b[^`]*`", word[:2000]
    ):
        return "the text of a command substitution, not its output"
    variables = launch.environment.variables
    for braces, name in re.findall(r"(?<!\$)\$(\{?)([A-Za-z_]\w*)", word):
        is_set = name in variables and "${" not in (variables[name].value or "")
        # `${NAME}` may be a placeholder that the deployment fills in.
        if is_set or (not braces and re.fullmatch(r"[A-Z][A-Z0-9]*_\w+|HOME|HOSTNAME|PWD", name)):
            return f"the text `${name}`, not the variable's value"
    if launch.argv and re.fullmatch(r"""(?:--?[-\w]+=)?(["'])[^"'{]+\1""", word):
        return "the quotes as part of the value"
    if program in programs_that_are("globbing") and "*" in word and not word.startswith("-"):
        return "`*` as part of a file's name"
    return None
