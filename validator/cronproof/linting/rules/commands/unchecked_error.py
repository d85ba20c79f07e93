"""A tool is used in a way that makes it exit with 0 after an error.

curl succeeds on an HTTP 500 unless it has `--fail`. psql runs on through a file or its input unless
`ON_ERROR_STOP` is set, and sqlcmd needs `-b`. The run is then recorded as a success. A call whose output or
status code the script reads, or whose failure it tolerates, is left alone.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS
from cronproof.shell.calls import Call

HARM = Harm.MISTAKE
HELP = "make the tool fail:\n  curl --fail-with-body ...\n  psql -v ON_ERROR_STOP=1 ..."

_CURL_FLAGS = "0-9#:BfgGiIjJklLMnNOpqRsSvVZ"  # those that take no value, and so can share one dash
_NOT_THE_WORK = r"quitquitquit|/quit\b|/shutdown|\b(?:s?ftps?|smtps?|telnet|file|scp)://"
_ONLY_PRINT = {"", *SHELLS, "set", "echo", "printf"}
_READS_THE_ANSWER = {"grep", "jq", "yq", "awk", "sed", "cut", "head", "tail", "python", "python3", "tr", "wc"}


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        seen = set()
        for call, following in zip(launch.calls, (*launch.calls[1:], None), strict=False):
            # `if curl URL` may only ask whether the host is up, but what is sent must be accepted.
            sends = call.option("-X", "--request", "-d", "--data", "--json", "-T") is not None
            counts = not call.is_tested or (call.is_asked and sends and not call.is_captured)
            if counts and call.program not in seen and (cause := _cause(call, following, launch)):
                seen.add(call.program)
                yield Problem(launch.place(call), f"{call.program}{call.where} {cause}")


def _cause(call: Call, following: Call | None, launch: Launch) -> str | None:
    if call.program == "curl" and _curl_hides_errors(call, following, launch):
        return "has no `--fail`, so it exits with 0 on an HTTP error such as 500"
    if call.program == "psql" and not launch.mentions(r"(?i)ON_ERROR_STOP|psqlrc"):
        is_fed = call.is_piped_to or any(operator.startswith("<") for operator, _ in call.redirects)
        reads_file = call.option("-f", "--file") is not None or (
            is_fed and not _has_option(call, "c", "--command")
        )
        if reads_file and "PSQLRC" not in launch.environment.variables:
            return "has no `ON_ERROR_STOP`, so it exits with 0 after a statement fails"
    if call.program == "sqlcmd" and "-b" not in call.words and not launch.mentions(r"(?i):on error"):
        return "has no `-b`, so it exits with 0 after a statement fails"
    return None


def _has_option(call: Call, letter: str, *names: str) -> bool:
    return any(re.fullmatch(rf"-[a-zA-Z]*{letter}", word) or word.startswith(names) for word in call.words)


def _curl_hides_errors(call: Call, following: Call | None, launch: Launch) -> bool:
    words = call.words[1:]
    is_piped = following is not None and following.is_piped_to
    is_read = call.is_captured and (not is_piped or (following and following.program in _READS_THE_ANSWER))
    if call.is_substituted and all(
        each is call or (each.is_logged and each.program in _ONLY_PRINT) for each in launch.calls
    ):
        is_read = False
    # The script may be the one that looks at a status code that curl prints.
    prints_status = call.script and (call.is_captured or not call.is_logged) and "_code" in " ".join(words)
    options_in_variable = any(
        re.fullmatch(r"\$(?:\{?\w*(?i:opt|arg|flag|param)\w*\}?|@|)", word) for word in words
    )
    return not (
        not words
        or is_read
        or prints_status
        or options_in_variable
        or any(
            re.match(rf"-[{_CURL_FLAGS}]*[fKVD]|--(?:fail|config|version|help|dump-header)", word)
            for word in words
        )
        or re.search(_NOT_THE_WORK, " ".join(words))
        or launch.mentions(r"curlrc")
    )
