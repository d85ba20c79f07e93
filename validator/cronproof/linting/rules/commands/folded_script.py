"""The lines of a script were joined into one.

YAML's `>`, and text with no `|`, turn line breaks into spaces. `set -e` then takes the commands after it for
its arguments, a comment swallows them, and a backslash that ended a line escapes a space instead. In the
first two cases the job does nothing and succeeds.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import read_options

HARM = Harm.MISTAKE
HELP = "keep the line breaks with `|`:\n  args:\n    - |\n      set -eu\n      /app/report"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for call in launch.calls:
        options, used = read_options(call.words[1:]) if call.program == "set" else (set(), 0)
        # `set -e pipefail` lacks only an `-o`, and shell-pipefail says what that costs.
        swallowed = set(call.words[1 + used :]) - {"errexit", "nounset", "pipefail", "xtrace"}
        if call.script and options and swallowed and "--" not in call.words:
            harm = Harm.SILENT_LOSS
            cause = f"`set`{call.where} takes the commands after it for its arguments, so they never run"
        elif (
            call.script
            and any(
                word[:1] == " " and re.match(r" (?:--?[a-zA-Z][-\w]*(?:=|$)|$)", word) for word in call.words
            )
            and "\\ " in call.script.code  # the parser drops the backslash, and quotes give the same word
        ):
            harm = HARM
            cause = f"a backslash{call.where} escapes a space, which becomes an argument or the start of one"
        else:
            continue
        yield Problem(launch.place(call), cause, harm=harm)
        return
    script = launch.inline
    is_empty = (
        script and launch.scripts and launch.is_followed and not any(call.script for call in launch.calls)
    )
    if script and is_empty and len(script.code.strip().splitlines()) == 1:
        message = "the script is one line that starts with `#`, so all of it is a comment"
        yield Problem(script.path, message, harm=Harm.SILENT_LOSS)
