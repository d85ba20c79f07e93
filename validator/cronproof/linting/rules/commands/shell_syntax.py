"""A script has a syntax error.

The shell stops there on every run. A frequent cause is YAML's `>`, which joins lines that needed `|` to stay
apart. An error is reported only where its cause is plain, such as an `if` with no `fi`, a quote that is never
closed, an indented end of a here-document, or Windows line ends.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell.errors import syntax_error

HARM = Harm.FAILURE
HELP = "mend the script, and check it with the shell itself:\n  sh -n script.sh"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script in launch.scripts:
        if script.shell == "zsh":  # its grammar is another
            continue
        if "\r" in script.text and re.search(r"(?m)^[^#\n]*\r$", script.text):
            cause: str | None = "its lines end in CRLF, and the shell takes each CR for part of a word"
        else:
            cause = syntax_error(script.code)
        if cause:
            yield Problem(script.path, f"{script.name} has a syntax error: {cause}")
