"""A variable is inside single quotes, so the program gets its name and not its value.

`curl -H 'Authorization: Bearer $TOKEN'` sends the text `$TOKEN`. The rule fires for a variable that the
container or the script sets, in an argument of a known client or of the team's own program. Text for another
shell, or for a tool that has variables of its own, is left alone.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS

HARM = Harm.MISTAKE
HELP = 'use double quotes:\n  curl --fail -H "Authorization: Bearer $TOKEN" ...'

_EXPAND_LATER = {
    *SHELLS,
    "alias",
    "envsubst",
    "eval",
    "perl",
    "php",
    "ruby",
    "ssh",
    "su",
    "watch",
    "xargs",
    "yq",
}
_EXPAND_LATER |= {"kubectl", "oc", "mongosh", "git", "jq", "make", "parallel"}


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for call in launch.calls:
        if not call.script or not call.words or call.program in programs_that_are("local"):
            continue
        start = launch.resolved(call.words[0]).split()  # a program that is not known may well be ssh
        if "$" not in start and _EXPAND_LATER.isdisjoint(
            word.rpartition("/")[2] for word in (*start, *call.words)
        ):
            for name in re.findall(r"(?<!\$)\$\{?([A-Za-z_]\w+)", " ".join(call.words[1:])):
                # Kubernetes' own $(NAME) is filled in whatever quotes it is in.
                is_text = name not in call.variables and name not in launch.filled_in
                if is_text and (name in launch.environment.variables or name in launch.values):
                    message = (
                        f"`${name}`{call.where} is quoted, so the program gets that text and not the value"
                    )
                    yield Problem(launch.place(call), message)
                    return
