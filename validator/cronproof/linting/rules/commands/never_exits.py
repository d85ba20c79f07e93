"""The container starts a server, or waits for ever.

A Job completes only when its containers exit. With no command, an image such as `redis` or `postgres` starts
its server. `crond -f`, `while true`, `sleep infinity` and `tail -f` never return either, and a `sleep` can
outlast the run deadline. Native sidecars and suspended CronJobs are left alone, and so is a job that stops
the container itself.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call
from cronproof.support.words import duration, quoted

HARM = Harm.MISTAKE
HELP = 'run the work itself, and let it exit:\n  command: ["redis-cli", "-h", "cache", "BGSAVE"]'

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        yield from _problems(launch)


def _problems(launch: Launch) -> Iterator[Problem]:
    job, container = launch.job, launch.container
    if (
        container.is_sidecar
        or job.is_suspended
        or (not launch.is_alone and job.pod.get("shareProcessNamespace"))
    ):
        return
    others = (str(each.spec) for each in job.containers if each is not container)
    if any(re.search(r"(?i)kill|shutdown|quit|\bstop\b", text) for text in others):
        return
    if launch.inline and (loop := _endless_loop(launch.inline.text)):
        yield Problem(
            launch.inline.path, f"nothing ends the loop on line {loop} of the script, so the run never ends"
        )
    if launch.image.default == "serve" and launch.argv[:1] in ([], ["server"]) and not launch.command:
        if launch.argv or not launch.words:
            message = f"with no command, {quoted(launch.image.name)} starts a server, so the run never ends"
            yield Problem((*container.path, "image"), message)
        return
    for call in launch.calls:
        is_sure = not (call.is_conditional or call.is_background or call.is_captured or call.is_tested)
        if (
            is_sure
            and (cause := _endless(call, job.deadline))
            and not launch.mentions(r"\b(?:timeout|kill)\b")
        ):
            yield Problem(launch.place(call), f"`{call.program}`{call.where} {cause}")
            return


def _endless_loop(text: str) -> int | None:
    loop = re.search(r"(?m)(?:^|; )while (?:true|:) *[;\n]\s*do\b", text)
    can_end = re.search(r"\b(?:break|exit|return|exec|kill|timeout)\b|(?<![&>])&(?![&>])|<<", text)
    return text.count("\n", 0, loop.start()) + 1 if loop and not can_end else None


def _endless(call: Call, deadline: int | None) -> str | None:
    program, arguments = call.program, " ".join(call.words[1:])
    is_server = program in programs_that_are("servers") and not re.search(
        r"(?i)--?(?:v\b|version|help|fork|daemon|test)", arguments
    )
    is_cron = program in ("cron", "crond") and re.search(r"(?:^| )-[fn]\b", arguments)
    is_tail = program == "tail" and re.search(r"(?:^| )-[fF]\b", arguments) and "--pid" not in arguments
    if is_server or is_cron or is_tail or (program == "sleep" and arguments in ("inf", "infinity")):
        return "never returns, so the run never ends"
    wait = re.fullmatch(r"([0-9]{1,12})([smhd]?)", arguments) if program == "sleep" else None
    if wait and deadline and int(wait[1]) * _UNITS[wait[2]] >= deadline:
        return f"alone outlasts the run deadline of {duration(deadline)}"
    return None
