"""A command stops to ask a question, and nobody is there to answer.

`mysqldump -p secret` prompts for a password and takes `secret` for a database, since the value must touch the
option. `psql -W` waits for a password if the container has a `tty` or `stdin`, and `apt-get install` asks
unless it has `-y`.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.LIKELY_FAILURE
HELP = 'give the answer on the command line, or in a variable:\n  mysqldump --password="$DB_PASSWORD" ...'


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for call in launch.calls:
        if question := _question(call, launch):
            yield Problem(
                launch.place(call), f"`{call.program}`{call.where} asks {question}, and gets no answer"
            )
            return


def _question(call: Call, launch: Launch) -> str | None:
    program = call.program
    if program.startswith(("mysql", "mariadb")) and not {"-p", "--password"}.isdisjoint(call.words):
        return "for a password, since none is attached to its option"
    if call.is_fed:
        return None
    if program in ("psql", "pg_dump", "pg_dumpall", "pg_restore", "vacuumdb") and call.has("-W"):
        # At the end of its input it goes on, with PGPASSWORD.
        waits = launch.container.spec.get("tty") or launch.container.spec.get("stdin")
        return "for a password because of `-W`" if waits else None
    is_install = program in ("apt", "apt-get", "yum", "dnf") and "install" in call.operands
    if is_install and launch.image.name and not _says_yes(call, launch):
        return "whether to go on, since it has no `-y`"
    return None


def _says_yes(call: Call, launch: Launch) -> bool:
    """The second level of `-q` implies it, and it may be set in the package manager's configuration."""
    options = (word for word in call.words[1:] if word.startswith("-") and not word.startswith("--"))
    is_silent = sum(word.count("q") for word in options) > 1 or call.option("-q") == "2"
    is_hidden = any(word.startswith("$") for word in call.words[1 : call.words.index("install")])
    return call.has("-y", "--yes") or is_silent or is_hidden or launch.has_word("(?i)assume-?yes")
