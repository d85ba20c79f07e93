"""How much a hidden failure matters: from a step that only reshapes text to one that surely loses data."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Shown
from cronproof.shell import Script
from cronproof.shell.calls import Call

if TYPE_CHECKING:
    from cronproof.shell.analysis import Culprit

_COMPRESSORS = ("gzip", "gunzip", "xz", "zstd")
_UNPACKERS = (*_COMPRESSORS, "pg_restore", "tar")
_NOTICE_A_BAD_FILE = ("chmod", "grep", "jq", "sha256sum")  # after chmod it is run
_USED_AT_ONCE = (".zip", ".tgz", ".gz", ".xz", ".pem", ".crt")  # so an error page in its place is noticed
_MAX_WEIGHED = 10  # dumps and transfers of one script, each against all that follows it
_SAVES = r"tar -?[a-z]*c|sqlite3 .*\.(?:backup|dump)|redis-cli .*--rdb|.* snapshot save"
_DOES_NO_WORK = ("--dry-run", "--dryrun", "--help", "--version")
# A heartbeat that does not arrive raises the alarm by itself.
_HEARTBEAT = r"(?i)hc-ping|healthchecks|uptime|kuma|cronitor|nosnch|pushgateway"
_GOOD_NEWS = r"(?i)\b(?:completed?|success\w*|succeeded)\b"
_CHANGES = {"apply", "create", "delete", "drain", "patch", "rollout", "scale"}
_CHAT = r"(?i)slack|discord|telegram|ntfy|gotify|pushover|mattermost|webhook|notif"


class Weighed(NamedTuple):
    culprit: "Culprit"
    harm: Harm | None
    shown: Shown


def worst_of(culprits: Sequence["Culprit"], script: Script, launch: Launch) -> Weighed:
    calls = [call for call in launch.calls if call.script is script]
    # Of a program's calls on one line, the one that matters most.
    ranked = sorted(calls, key=lambda call: (call.is_tested, not moves_data(call)))
    by_place = {(call.line, call.program): call for call in reversed(ranked)}
    # A command in a loop that a pipe feeds is on a later line than its statement, and a function is no call.
    fed = {call.program: call for call in reversed(ranked) if call.is_piped_to and not call.is_tested}
    steps = [(each, by_place.get(each) or fed.get(each.program)) for each in culprits]
    streams = {call.line for call in calls if call.fed_by and "-" in call.words and moves_data(call)}
    moves = [
        (each, call) for each, call in steps if call and (moves_data(call) or _is_uploaded(call, streams))
    ]
    # Nothing runs after it that could look at what it has left.
    is_outermost = script in launch.scripts[:1] or (bool(calls) and calls[-1] is launch.calls[-1])
    for culprit, call in moves[:_MAX_WEIGHED] if is_outermost else ():
        if not _may_be_noticed(call, [each for each in calls if each.line >= call.line]):
            return Weighed(culprit, Harm.SILENT_LOSS, "always")
    if moves:
        return Weighed(moves[0][0], None, "always")
    steps.sort(
        key=lambda step: (not (step[1] and _saves(step[1])), step[0].program in programs_that_are("local"))
    )
    is_aside, read = asides_among(calls), variables_read(launch)
    works = (
        each
        for each, call in steps
        if call and _is_work(call, read) and not is_aside(call) and not _feeds_the_end(call, calls[-1])
    )
    work = next(works, None) if calls else steps[0][0]
    return Weighed(work or culprits[0], None, "always" if work else "strict")


def is_backup(name: str, launches: Sequence[Launch]) -> bool:
    calls = (call for launch in launches for call in launch.calls)
    return bool(re.search("backup|dump|snapshot", name)) or any(
        call.program in programs_that_are("dumps") or _saves(call) for call in calls
    )


def asides_among(calls: Sequence[Call]) -> Callable[[Call], bool]:
    """Tells a message about the work, the pruning of old backups, and a download that is then used."""
    keeps_data = any(moves_data(call) or _saves(call) for call in calls)
    has_other_work = keeps_data or any(
        call.program in ("kubectl", "oc") and not _CHANGES.isdisjoint(call.operands[:1]) for call in calls
    )
    # A listing that feeds a transfer chooses what is saved.
    fed = (call.line for call in calls if call.is_piped_to and not call.fed_by and moves_data(call))
    last_fed_transfer = max(fed, default=-1)
    readers = (call for call in calls if call.program in _NOTICE_A_BAD_FILE or call.kept_in)
    read = {word for call in readers if call.program not in ("curl", "wget") for word in _words_of(call)}
    read.update(call.file for call in calls if call.file)
    run = {call.file.rpartition("/")[2] for call in calls if call.file}
    chmods = (call for call in calls if call.program == "chmod")
    # By each word, the last line that would fail without such a file.
    needed = {
        word.rpartition("=")[2]: call.line
        for call in calls
        if not call.is_tested
        if call.program not in programs_that_are("local") or (call is calls[-1] and call.program == "chmod")
        for word in call.words[1:]
    }
    tools = {
        word.rpartition("/")[2]
        for call in chmods
        if any(mode.endswith("+x") for mode in call.operands[:1])
        for word in call.operands[1:]
    } - {""}
    before_failing, is_failing = set(), False
    for call in reversed(calls):
        is_message = call.program in ("curl", "wget", "echo") and not call.is_tested
        is_failing = call.words == ("exit", "1") or (is_failing and is_message)
        if is_failing:
            before_failing.add(id(call))

    def is_aside(call: Call) -> bool:
        if call.program == "cp":
            is_one_file = len(call.words) == 3 and not re.search(r"\*|/$", call.words[1] + call.words[2])
            is_needed = is_one_file and needed.get(call.words[2], 0) >= call.line
            return is_needed or any(word.rpartition("/")[2] in run for word in call.operands)
        is_about_a_tool = any(word.rpartition("/")[2].removesuffix(".bz2") in tools for word in call.operands)
        if call.program in ("bunzip2", "mv"):
            return is_about_a_tool
        if call.program not in ("curl", "wget"):
            return keeps_data and _prunes(call) and not (call.piped_to and call.line <= last_fed_transfer)
        is_kept = call.has("-o", "--output", "-O") or call.piped_to == "tar"
        is_named_by_url = call.has("-O", "--remote-name") if call.program == "curl" else not call.has("-O")
        is_news = has_other_work or any(re.search(_GOOD_NEWS, word) for word in call.words)
        may_tell = is_news and not sends_a_file(call)
        return (
            id(call) in before_failing
            or any(
                re.search(_HEARTBEAT, word) or (may_tell and re.search(_CHAT, word)) for word in call.operands
            )
            or (is_named_by_url and is_about_a_tool)
            or (is_kept and any(word.endswith(_USED_AT_ONCE) for word in call.operands))
            or not read.isdisjoint(
                call.values("-o", "--output") if call.program == "curl" else call.values("-O")
            )
        )

    return is_aside


def _feeds_the_end(call: Call, last: Call) -> bool:
    """It puts in place what the script's last command works with, so that one fails in its place."""
    is_fetch = call.program == "git" and call.operands[:1] == ("clone",)
    made = [call.words[-1]] if is_fetch else call.values("-o", "--output")
    return (
        last.line > call.line
        and last.program not in programs_that_are("local")
        and (
            any("/" in file and file in last.words for file in made)
            or (call.program == "cp" and _is_a_key(call))
        )
    )


def _is_a_key(call: Call) -> bool:
    return bool(re.search(r"/\.(?:ssh|gnupg|aws|kube|config|docker|pgpass|netrc)\b", call.words[-1]))


def sends_a_file(call: Call) -> bool:
    return call.has("-T", "--upload-file", "--post-file", "--body-file") or any(
        re.match(r"(?:-\w+|[-\w]+=)?@[-\w$/.]", word) for word in call.words
    )


def _saves(call: Call) -> bool:
    """It makes a backup by other means than those of `moves_data`."""
    return bool(re.match(_SAVES, " ".join(call.words[:12])))


def _prunes(call: Call) -> bool:
    """If it fails, more is kept than was meant."""
    if call.program == "find":
        return not {"-delete", "rm"}.isdisjoint(call.words)
    if call.program in programs()["uploaders"]:
        is_listing = call.piped_to and any(word.startswith(("ls", "list-")) for word in call.operands[:2])
        return bool(is_listing) or not {"rm", "del", "delete"}.isdisjoint(call.operands[:2])
    return call.program == "rm" or (call.program == "xargs" and "rm" in call.words)


def moves_data(call: Call) -> bool:
    if call.has(*_DOES_NO_WORK):
        return False
    if call.program in programs()["uploaders"]:
        is_copy = not set(programs()["uploaders"][call.program].split()).isdisjoint(call.operands)
        *sources, destination = call.operands or ("",)
        is_download = destination.startswith(("/", ".", "-")) or (
            any("://" in each for each in sources) and not re.search("[:$]", destination)
        )
        return is_copy and (call.program in ("restic", "rclone") or not is_download)
    return call.program in programs_that_are("dumps", "transfers")


def _is_uploaded(call: Call, streams: set[int]) -> bool:
    """It is the first stage of a pipe that ends in an upload of its input."""
    return bool(call.piped_to) and not call.is_piped_to and not call.is_substituted and call.line in streams


def _may_be_noticed(call: Call, later: Sequence[Call]) -> bool:
    """A dump that goes to a file leaves one even if it fails, so only a look into that file can tell."""
    files = {file for each in later if each.line == call.line for file in each.output_files} - {"/dev/null"}
    if call.program not in programs_that_are("dumps") or not files:
        return any(_looks(each) or (each.program == "exit" and each.words[1:] != ("0",)) for each in later)
    names = {name for file in files for name in re.findall(r"\$\{?(\w+)", file)}
    tested = {name for each in later if each.program not in ("echo", "printf") for name in each.variables}
    for each in later:
        is_about_it = each.line > call.line and (_words_of(each) & files or each.variables & names)
        is_measured = each.kept_in and each.kept_in in tested
        # What a compressor makes of no input is a sound archive, and is not empty.
        is_shallow = each.program in _COMPRESSORS or (
            each.program in ("[", "test") and each.has("-s", "-f", "-e")
        )
        is_tested = _looks(each) and not (call.piped_to in _COMPRESSORS and is_shallow)
        if is_about_it and (is_tested or is_measured or each.piped_to == "grep" or not _passes_on(each)):
            return True
    return False


def _words_of(call: Call) -> set[str]:
    return {*call.words, *(target for _, target in call.redirects)}


def _passes_on(call: Call) -> bool:
    """It takes an empty file like any other."""
    return call.program in programs_that_are("local").union(
        programs()["uploaders"], ("", "curl", "gpg", "scp")
    )


def _looks(call: Call) -> bool:
    return (
        call.program in ("[", "test")
        or (call.program == "grep" and not call.piped_to)
        or (call.program in _UNPACKERS and call.has("-t", "--test", "-l", "--list"))
    )


def variables_read(launch: Launch) -> set[str]:
    """Those that the script does more with than print."""
    uses = (call for call in launch.calls if not (call.program in ("echo", "printf") and call.is_logged))
    return {name for call in uses for name in call.variables} | launch.variables.switched_on


def _is_work(call: Call, read: set[str]) -> bool:
    """Not a step that prepares the next one, which then fails in its place."""
    subcommands = {word.partition(" ")[0] for word in call.operands[:2]}
    if call.program in programs_that_are("local"):  # in `tar -cf a config`, config is a folder
        subcommands = set()
    if call.program == "ssh":
        subcommands = {call.words[-1].partition(" ")[0]}
    if call.program == "curl" and call.kept_in and call.has("-X", "--request", "-d", "--data", "--json"):
        return call.kept_in not in read
    if call.program == "rm":  # it tidies up, unless it chooses among files
        return any("*" in word for word in call.operands)
    return not (
        call.program in programs_that_are("preparations")
        or subcommands & programs_that_are("preparing")
        or (subcommands & programs_that_are("showing") and call.is_logged)
        or (call.program == "find" and call.piped_to not in ("", "cpio", "tar"))
        or call.program in programs()["installers"]
        or call.kept_in
        or call.is_substituted
        or call.has(*_DOES_NO_WORK)
        or (call.program == "gpg" and call.has("--import"))
        or _is_silenced(call)
    )


def _is_silenced(call: Call) -> bool:
    """Whoever throws its errors away does not want to hear of them."""
    redirects = set(call.redirects)
    is_quiet = {(">", "/dev/null"), ("2>&", "1")} <= redirects  # on the main work, that is a crontab's habit
    return ("2>", "/dev/null") in redirects or (is_quiet and call.is_conditional)
