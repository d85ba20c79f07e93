"""What the rest of a script makes of one of its steps."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import (
    changes_cluster,
    fails_on_purpose,
    moves_data,
    only_reads,
    prunes,
    saves,
    sends_a_file,
)
from cronproof.shell.calls import Call

_NOTICE_A_BAD_FILE = ("chmod", "grep", "jq", "sha256sum")  # after chmod it is run
_USED_AT_ONCE = (".zip", ".tgz", ".gz", ".xz", ".pem", ".crt")  # so an error page in its place is noticed
# A heartbeat that does not arrive raises the alarm by itself.
_MONITORS = r"(?:hc-ping|healthchecks|uptime|kuma(?![a-z])|cronitor|nosnch|pushgateway)"
_HEARTBEAT = rf"(?i)^(?:\w+://)?[^/]*{_MONITORS}|/{_MONITORS}(?:/|$)"
_RAISES_THE_ALARM = r"(?i)^(?:on_?)?(?:die|fail|failure|fatal|abort|error)$"  # a function's name
_OUTCOME = r"(?i)\bcompleted?\b|success|succeeded|job\W?fail"
_CHAT = r"(?i)slack|discord|telegram|ntfy|gotify|pushover|mattermost|webhook|notif"
_SWITCHES = (
    r"(?:annotate|label|patch|rollout|scale|start|stop)$|(?:start|stop)-(?:db-)?(?:instance|cluster)s?$"
)
_KEY_FOLDERS = r"/\.(?:ssh|gnupg|aws|kube|config|docker|pgpass|netrc)\b"
_LONGEST_PIPE = 20
_NEARBY = 8  # calls


class Flow:
    def __init__(self, calls: Sequence[Call], launch: Launch) -> None:
        self._calls, self._launch = calls, launch
        self._places = {id(call): place for place, call in enumerate(calls)}
        self._keeps_data = any(moves_data(call) or saves(call) for call in calls)

    def is_aside(self, call: Call) -> bool:
        """A message about the work, the pruning of old backups, or a download that is then looked at."""
        if call.program in ("curl", "wget"):
            is_an_alarm = id(call) in self._before_failing or re.search(_RAISES_THE_ALARM, call.function)
            return (
                bool(is_an_alarm)
                or all(map(self._is_a_message, call.as_used()))
                or self._is_checked_download(call)
            )
        if call.program in ("bunzip2", "mv"):
            return self._is_about_a_tool(call)
        return (
            self._keeps_data and prunes(call) and not (call.piped_to and call.line <= self._last_fed_transfer)
        )

    def fails_later(self, call: Call) -> bool:
        """Another step fails in its place: one that needs what it makes, or the same request at the end."""
        last = self._calls[-1]
        if call.program == "cp" and re.search(_KEY_FOLDERS, call.words[-1]):
            return last is not call and last.program not in programs_that_are("local")
        if call.program == "cp" and any(word.rpartition("/")[2] in self._run for word in call.operands):
            return True
        if _is_made_again(call, last):
            return True
        is_needed = (self._needed.get(file, 0) > self._places[id(call)] for file in _made_by(call))
        return (
            any(is_needed)
            or self._is_judged_later(call)
            or (last is not call and _is_same_request(call, last))
        )

    def is_verified(self, call: Call) -> bool:
        """The script ends by asking the same store for what this step has sent."""
        last = self._calls[-1]
        is_compared = last.program == "rclone" and last.operands[:1] in (("check",), ("cryptcheck",))
        is_asked_for = last.operands[:2] == ("s3api", "head-object") and "$" in (last.option("--key") or "")
        return (
            last.program == call.program
            and (is_compared or is_asked_for)
            and not (last.is_tested or last.is_conditional)
        )

    def is_a_query(self, call: Call) -> bool:
        """It feeds a pipe that only picks from its answer, to show it or to choose what to do."""
        if self._starves_a_grep(call):
            return True
        stages = self._filters_after(call) if only_reads(call) else []
        if not stages or any(not file.startswith(("/tmp/", "/dev/")) for file in stages[-1].output_files):
            return False
        if call.program == "curl" and self._remote_steps == 1:  # a GET may well start the work
            return False
        return not stages[-1].piped_to or (stages[-1].piped_to == "while" and not prunes(call))

    def _filters_after(self, call: Call) -> list[Call]:
        place = self._places[id(call)] + 1
        later = self._calls[place : place + _LONGEST_PIPE] if call.piped_to else ()
        return list(
            takewhile(lambda each: each.fed_by and each.program in programs_that_are("filters"), later)
        )

    def _starves_a_grep(self, call: Call) -> bool:
        """A query that fails prints no answer, and the grep that ends its pipe fails on none."""
        statements = call.values("-c") if call.program == "psql" and not call.has("-f") else []
        selects = len(statements) == 1 and re.match(r"(?i)\s*select\b[^;]*;?\s*$", statements[0])
        only_asks = selects or (only_reads(call) and call.program != "curl")
        stages = self._filters_after(call) if only_asks and ("2>&", "1") not in call.redirects else []
        return (
            bool(stages)
            and (stages[-1].program, stages[-1].piped_to) == ("grep", "")
            and not any(each.program in ("awk", "wc") for each in stages)  # they may print all the same
        )

    def is_guarded(self, call: Call) -> bool:
        """A test that can fail the run follows it closely, and may well be about its result."""
        place = self._places[id(call)] + 1
        later = self._calls[place : place + _NEARBY]
        return any(each.is_conditional and fails_on_purpose(each) for each in later)

    def _is_judged_later(self, call: Call) -> bool:
        """The script goes on to ask the cluster how things stand, and can fail on the answer."""
        return changes_cluster(call) and self._last_asked > self._places[id(call)]

    @cached_property
    def _last_asked(self) -> int:
        """The place of the last `name=$(kubectl ...)` that a way to fail follows."""
        failures = (place for place, call in enumerate(self._calls) if fails_on_purpose(call))
        before = self._calls[: max(failures, default=0)]
        asked = (
            place for place, call in enumerate(before) if call.kept_in and call.program in ("kubectl", "oc")
        )
        return max(asked, default=-1)

    def _is_a_message(self, call: Call) -> bool:
        said = (word for word in call.words if "://" not in word)
        is_news = self._has_other_work or any(re.search(_OUTCOME, word) for word in said)
        may_tell = is_news and not sends_a_file(call)
        names = map(_leading_variable, call.operands)
        return not self._heartbeat_variables.isdisjoint(names) or any(
            re.search(_HEARTBEAT, word) or (may_tell and re.search(_CHAT, word)) for word in call.operands
        )

    def _is_checked_download(self, call: Call) -> bool:
        is_curl = call.program == "curl"
        is_kept = call.has("-o", "--output", "-O") or call.piped_to == "tar"
        is_named_by_url = call.has("-O", "--remote-name") if is_curl else not call.has("-O")
        return (
            (is_named_by_url and self._is_about_a_tool(call))
            or (is_kept and any(word.endswith(_USED_AT_ONCE) for word in call.operands))
            or not self._looked_at.isdisjoint(call.values("-o", "--output") if is_curl else call.values("-O"))
        )

    def _is_about_a_tool(self, call: Call) -> bool:
        return any(word.rpartition("/")[2].removesuffix(".bz2") in self._tools for word in call.operands)

    @cached_property
    def _heartbeat_variables(self) -> set[str]:
        """Each value that the script gives one is a heartbeat's address, or only adds to the last."""
        heartbeats, others = set[str](), set(self._launch.environment.variables)
        for name, value in (pair for call in self._calls for pair in call.assignments):
            if _leading_variable(value) != name:
                (heartbeats if re.search(_HEARTBEAT, value) else others).add(name)
        return heartbeats - others

    @cached_property
    def _has_other_work(self) -> bool:
        has_company = len(self._launch.job.containers) != 1  # another container may do the work
        return self._keeps_data or any(map(changes_cluster, self._calls)) or has_company

    @cached_property
    def _remote_steps(self) -> int:
        local = programs_that_are("local", "filters", "built-in")
        return sum(bool(call.program) and call.program not in local for call in self._calls)

    @cached_property
    def _last_fed_transfer(self) -> int:
        """Its line. A listing that feeds a transfer chooses what is saved."""
        fed = (call for call in self._calls if call.is_piped_to and not call.fed_by and moves_data(call))
        return max((call.line for call in fed), default=-1)

    @cached_property
    def _looked_at(self) -> set[str]:
        readers = (call for call in self._calls if call.program in _NOTICE_A_BAD_FILE or call.kept_in)
        read = {word for call in readers if call.program not in ("curl", "wget") for word in call.all_words}
        return read | {call.file for call in self._calls if call.file}

    @cached_property
    def _run(self) -> set[str]:
        return {call.file.rpartition("/")[2] for call in self._calls if call.file}

    @cached_property
    def _tools(self) -> set[str]:
        """The names of the files that the script makes executable."""
        chmods = (call for call in self._calls if call.program == "chmod" and call.operands)
        files = (word for call in chmods if call.operands[0].endswith("+x") for word in call.operands[1:])
        return {file.rpartition("/")[2] for file in files} - {""}

    @cached_property
    def _needed(self) -> dict[str, int]:
        """By each word, the place of the last step that would fail without such a file."""
        last = self._calls[-1]
        return {
            word.rpartition("=")[2]: place
            for place, call in enumerate(self._calls)
            if not call.is_tested
            if call.program not in programs_that_are("local") or (call is last and call.program == "chmod")
            for word in call.words[1:]
        }

    @cached_property
    def _before_failing(self) -> set[int]:
        """The ids of the messages that are sent just before `exit 1`."""
        found, is_failing = set(), False
        for call in reversed(self._calls):
            is_message = call.program in ("curl", "wget", "echo") and not (call.is_tested or call.is_required)
            is_failing = (fails_on_purpose(call) and call.words[-1].isdigit()) or (is_failing and is_message)
            if is_failing:
                found.add(id(call))
        return found


def _leading_variable(word: str) -> str | None:
    return found[1] if (found := re.match(r"\$\{?(\w+)", word)) else None


def _made_by(call: Call) -> list[str]:
    if call.program == "cp":
        if call.words[1:] and (call.words[-1].endswith("/") or "*" in call.words[-2]):
            return [f"{call.words[-1].removesuffix('/')}/*"]
        is_one_file = len(call.words) == 3 and "*" not in call.words[1] + call.words[2]
        return [call.words[2]] if is_one_file else []
    is_clone = call.program == "git" and call.operands[:1] == ("clone",)
    return [file for file in (call.words[-1:] if is_clone else call.values("-o", "--output")) if "/" in file]


def _is_made_again(call: Call, last: Call) -> bool:
    """An object is deleted to make room for the one that the last step creates, which fails if it stays."""
    is_deletion = call.program in ("kubectl", "oc") and call.operands[:1] == ("delete",)
    is_creation = last.program == call.program and last.operands[:1] == ("create",)
    return is_deletion and is_creation and call.operands[-1] in last.operands


def _is_same_request(call: Call, other: Call) -> bool:
    """It switches another object on or off, so that a wrong setting or an outage fails both."""
    is_client = call.program == other.program and call.program in ("kubectl", "oc", "aws", "gcloud", "az")
    is_a_switch = any(re.match(_SWITCHES, word) for word in call.operands[:2])
    return is_client and is_a_switch and call.is_logged and other.operands[:2] == call.operands[:2]
