"""Shell scripts: find them in a container, and see what they do with failures and signals."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from cronproof.support.keypaths import KeyPath
from cronproof.support.words import quoted

SHELLS = {"sh", "bash", "ash", "dash", "zsh", "ksh", "mksh"}
_BECOMES_ITS_ARGUMENT = {"env", "busybox", "nice", "nohup"}
_INITS = {"tini", "tini-static", "dumb-init", "catatonit", "timeout"}
_OPTION = re.compile(r"[-+][A-Za-z]+|--[-a-z]*")


class Script(NamedTuple):
    path: KeyPath
    text: str  # as the manifest has it
    shell: str
    options: frozenset[str]  # given to the shell itself
    is_pid_1: bool
    file: str = ""  # its key, if it is mounted from a ConfigMap
    code: str = ""  # as the shell gets it, once the kubelet has expanded it

    @property
    def name(self) -> str:
        return f"the script {quoted(self.file)}" if self.file else "the script"


def script_of(container: dict[str, Any], path: KeyPath) -> Script | None:
    """The script of `sh -c SCRIPT`, however it is spread over `command` and `args`."""
    command = container.get("command", [])
    words: list[str] = command + container.get("args", [])
    index, is_pid_1 = 0, True
    while index < len(words) and (program := words[index].rpartition("/")[2]) not in SHELLS:
        is_argument = index > 0 and re.match(r"-|[0-9]|.*=", words[index])
        if not (is_argument or program in _BECOMES_ITS_ARGUMENT or program in _INITS):
            return None
        is_pid_1 &= program not in _INITS
        index += 1
    options, used = read_options(words[index + 1 :])
    position = index + 1 + used
    if "c" not in options or position >= len(words):
        return None
    for variable in container.get("env", ()):
        if variable.get("name") == "SHELLOPTS":
            options |= set(variable.get("value", "").split(":"))
    place = ("command", position) if position < len(command) else ("args", position - len(command))
    return Script((*path, *place), words[position], program, frozenset(options), is_pid_1)


def read_options(words: Sequence[str]) -> tuple[set[str], int]:
    """The options that a shell or `set` is told about, and how many words they take."""
    options: set[str] = set()
    index = 0
    while index < len(words) and _OPTION.fullmatch(word := words[index]):
        index += 1
        if word == "--":
            break
        if word.startswith("--"):
            continue
        for letter in word[1:]:
            if letter in "oO" and index < len(words):
                options.add(words[index])
                index += 1
            else:
                options.add("errexit" if letter == "e" else letter)
    return options, index
