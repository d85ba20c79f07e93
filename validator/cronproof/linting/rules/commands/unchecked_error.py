"""A tool is used in a way that makes it exit with 0 after an error.

curl succeeds on an HTTP 500 unless it has `--fail`. psql runs on through a file or its input unless
`ON_ERROR_STOP` is set, and sqlcmd needs `-b`. The run is then recorded as a success. A call whose output or
status code the script reads, or whose failure it tolerates, is left alone. The download of an archive or a
program, a heartbeat, and a message about the work or its failure are reported under `strict` only.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.flow import Flow
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import sends, variables_read
from cronproof.model.problems import Harm, Problem, Shown
from cronproof.shell.calls import Call

HARM = Harm.MISTAKE
HELP = "make the tool fail:\n  curl --fail-with-body ...\n  psql -v ON_ERROR_STOP=1 ...\n  sqlcmd -b ..."

_NOT_THE_WORK = r"quitquitquit|/quit\b|/shutdown|\b(?:s?ftps?|smtps?|telnet|file|scp)://"
_READS_THE_ANSWER = {"grep", "jq", "yq", "awk", "sed", "cut", "head", "tail", "python", "python3", "tr", "wc"}


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    seen = set()
    calls = launch.calls_of("curl", "psql", "sqlcmd")
    read = variables_read(launch) if any(call.kept_in for call in calls) else set()
    causes = [(call, cause) for call in calls if _counts(call) and (cause := _cause(call, read, launch))]
    if not causes:
        return
    is_aside = Flow(launch.calls, launch).is_aside
    for call, cause in sorted(causes, key=lambda each: is_aside(each[0])):
        if call.program not in seen:
            seen.add(call.program)
            shown: Shown = "strict" if is_aside(call) else "always"
            yield Problem(launch.place(call), f"{call.program}{call.where} {cause}", shown=shown)


def _counts(call: Call) -> bool:
    """`if curl URL` may only ask whether the host is up, but what is sent must be accepted."""
    return not call.is_tested or (call.is_asked and sends(call) and not call.is_captured)


def _cause(call: Call, read: set[str], launch: Launch) -> str | None:
    if call.program == "curl" and any(_curl_hides_errors(each, read, launch) for each in call.as_used()):
        return "has no `--fail`, so it exits with 0 on an HTTP error such as 500"
    if call.program == "psql" and not launch.has_word(r"(?i)ON_ERROR_STOP|psqlrc"):
        reads_file = call.has("-f", "--file") or (call.is_fed and not call.has("-c", "--command"))
        if reads_file and "PSQLRC" not in launch.environment.variables:
            return "has no `ON_ERROR_STOP`, so it exits with 0 after a statement fails"
    if call.program == "sqlcmd" and "-b" not in call.words and not launch.has_word(r"(?i):on error"):
        return "has no `-b`, so it exits with 0 after a statement fails"
    return None


def _curl_hides_errors(call: Call, read: set[str], launch: Launch) -> bool:
    if call.piped_to:
        is_read = call.piped_to in _READS_THE_ANSWER
    else:
        is_read = call.kept_in in read if call.kept_in else call.is_captured
    # The script may be the one that looks at a status code that curl prints.
    prints_status = any("_code" in text for text in call.values("-w", "--write-out"))
    is_kept = call.kept_in in read if call.kept_in else not call.is_logged
    return not (
        not call.words[1:]
        or is_read
        or (prints_status and is_kept)
        or call.has("-f", "--fail", "--fail-with-body", "-K", "--config", "-D", "--dump-header")
        or call.has("-V", "--version", "--help")
        or any(re.fullmatch(r"\$(?:\{?\w*(?i:opt|arg|flag|param)\w*\}?|@|)", word) for word in call.operands)
        or any(re.search(_NOT_THE_WORK, launch.resolved(word)) for word in call.operands)
        or launch.has_word("curlrc")
    )
