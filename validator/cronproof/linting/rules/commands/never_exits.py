"""The container starts a server, or waits for ever.

A Job completes only when its containers exit. With no command, an image such as `redis` or `postgres` starts
its server. `crond -f`, `while true`, `sleep infinity` and `tail -f` never return either, and a `sleep` can
outlast the run deadline. So can a loop that waits for two answers in a row to differ. Native sidecars and
suspended CronJobs are left alone, and so is a job that stops the container itself.
"""

import re
from collections.abc import Iterator
from itertools import islice

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.containers import launches_of
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call
from cronproof.support.words import duration, quoted

HARM = Harm.MISTAKE
HELP = 'run the work itself, and let it exit:\n  command: ["redis-cli", "-h", "cache", "BGSAVE"]'

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    if (problems := list(_problems(launch))) and not _may_be_stopped_by_another(launch):
        yield from problems


def _may_be_stopped_by_another(launch: Launch) -> bool:
    others = launches_of(launch.job, launch.unit, every=True) if launch.job.containers[1:] else ()
    return any(
        each.has_word(r"(?i)kill|shutdown|quit|\bstop\b")
        for each in others
        if each.container is not launch.container
    )


def _problems(launch: Launch) -> Iterator[Problem]:
    job, container = launch.job, launch.container
    if (
        container.is_sidecar
        or job.is_suspended
        or (not launch.is_alone and job.pod.get("shareProcessNamespace"))
    ):
        return
    is_stopped = launch.calls_of("kill", "pkill", "killall") or any(
        call.is_bounded for call in launch.calls[:1]
    )
    for script, faults in islice(launch.faults(), 1):
        if faults.endless_loop and not is_stopped:
            loop = f"the loop on line {faults.endless_loop} of {script.name}"
            yield Problem(script.path, f"nothing ends {loop}, so the run never ends")
        if faults.futile_wait:
            yield Problem(
                script.path,
                f"the loop on line {faults.futile_wait} of {script.name} compares a command with itself, "
                "so it hardly ever ends",
                "keep the first answer, and wait for another:\n  before=$(redis-cli LASTSAVE)",
            )
    if launch.image.default == "serve" and launch.argv[:1] in ([], ["server"]) and not launch.command:
        if launch.argv or not launch.words:
            message = f"with no command, {quoted(launch.image.name)} starts a server, so the run never ends"
            yield Problem((*container.path, "image"), message)
        return
    for call in launch.calls:
        is_sure = not (call.is_conditional or call.is_background or call.is_captured or call.is_tested)
        if is_sure and not (is_stopped or call.is_bounded) and (cause := _endless(call, job.deadline)):
            yield Problem(launch.place(call), f"`{call.program}`{call.where} {cause}")
            return


def _endless(call: Call, deadline: int | None) -> str | None:
    program, arguments = call.program, " ".join(call.words[1:])
    is_server = program in programs_that_are("servers") and not any(
        re.match(r"(?i)--?(?:v$|version|help|fork|daemon|test)", word) for word in call.words[1:]
    )
    is_cron = program in ("cron", "crond") and call.has("-f", "-n")
    is_tail = program == "tail" and call.has("-f", "-F") and not call.has("--pid")
    if is_server or is_cron or is_tail or (program == "sleep" and arguments in ("inf", "infinity")):
        return "never returns, so the run never ends"
    wait = re.fullmatch(r"([0-9]{1,12})([smhd]?)", arguments) if program == "sleep" else None
    if wait and deadline and int(wait[1]) * _UNITS[wait[2]] >= deadline:
        return f"alone outlasts the run deadline of {duration(deadline)}"
    return None
