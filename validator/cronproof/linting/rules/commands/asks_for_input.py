"""A command stops to ask a question, and nobody is there to answer.

`mysqldump -p secret` prompts for a password and takes `secret` for a database, since the value must touch the
option. `psql -W` prompts even when `PGPASSWORD` is set, and `apt-get install` asks unless it has `-y`.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.LIKELY_FAILURE
HELP = 'give the answer on the command line, or in a variable:\n  mysqldump --password="$DB_PASSWORD" ...'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        yield from _problems(launch)


def _problems(launch: Launch) -> Iterator[Problem]:
    for call in launch.calls:
        is_answered = call.is_piped_to or any(operator.startswith("<") for operator, _ in call.redirects)
        if question := _question(call, is_answered, launch):
            yield Problem(
                launch.place(call), f"`{call.program}`{call.where} asks {question}, and gets no answer"
            )
            return


def _question(call: Call, is_answered: bool, launch: Launch) -> str | None:
    program, words = call.program, set(call.words[1:])
    if re.fullmatch(r"(?:mysql|mariadb)[-a-z]*", program) and not words.isdisjoint(("-p", "--password")):
        return "for a password, since none is attached to its option"
    if is_answered:
        return None
    if re.fullmatch(r"psql|pg_dump|pg_dumpall|pg_restore|vacuumdb", program) and "-W" in words:
        return "for a password because of `-W`"
    says_yes = launch.mentions(r"(?i) -[a-z]*y|--yes|assume-?yes|-qq|-q=?2")
    if (
        program in ("apt", "apt-get", "yum", "dnf")
        and "install" in words
        and launch.image.name
        and not says_yes
    ):
        return "whether to go on, since it has no `-y`"
    return None
