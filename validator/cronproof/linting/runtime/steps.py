"""What one step of a script is for, going by the step alone."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.shell.calls import Call, unwrapped

_SAVES = r"tar -?[a-z]*c|sqlite3 .*\.(?:backup|dump)|redis-cli .*--rdb|.* snapshot save|wal-g backup-push"
_DOES_NO_WORK = ("--dry-run", "--dryrun", "--help", "--version")
_OWN_OUTPUT = r"-[fr]$|--(?:result-)?file\b"
_SENDS = ("-X", "--request", "-d", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--json")
_CHANGES = {"apply", "create", "delete", "drain", "patch", "rollout", "scale"}
_LEFTOVERS = r"(?:pods?|po|jobs?|rs|replicasets?)(?:[,./]|$)"
_SCRATCH = r"(?i)\.(?:log|tmp)\b|/(?:logs?|tmp|temp|cache)(?![-\w])"


def moves_data(call: Call) -> bool:
    """It is a dump or a transfer."""
    if verbs := programs()["uploaders"].get(call.program, "").split():
        paths = list(dropwhile(lambda word: word not in verbs, call.operands))
        is_of_a_kind = paths and (call.program in ("restic", "rclone") or not _is_download(paths[1:] or [""]))
    else:
        is_of_a_kind = call.program in programs_that_are("transfers") or dumps(call)
    return bool(is_of_a_kind) and not call.has(*_DOES_NO_WORK)


def dumps(call: Call) -> bool:
    """It writes a copy of a database, itself or as the output of a command in another Pod."""
    words = call.words
    if call.program in ("kubectl", "oc") and "--" in words and not call.is_logged:
        words = unwrapped(words[words.index("--") + 1 :])
        if any(re.match(_OWN_OUTPUT, word) for word in words) or (
            "mongodump" in words and "--archive" not in words
        ):
            return False  # it stays in that Pod
    is_work = {"-V", *_DOES_NO_WORK}.isdisjoint(words)
    return is_work and bool(words) and words[0].rpartition("/")[2] in programs_that_are("dumps")


def _is_download(paths: Sequence[str]) -> bool:
    """The value of an option that is not known may follow the destination."""
    if "://" not in paths[0] and any("://" in each for each in paths[1:]):
        return False
    return paths[-1].startswith(("/", ".", "-")) or ("://" in paths[0] and not re.search("[:$]", paths[-1]))


def saves(call: Call) -> bool:
    """It makes a backup by other means than those of `moves_data`."""
    return bool(re.match(_SAVES, " ".join(call.words[:12])))


def is_backup(name: str, launches: Sequence[Launch]) -> bool:
    calls = (call for launch in launches for call in launch.calls)
    return bool(re.search("backup|dump|snapshot", name)) or any(dumps(call) or saves(call) for call in calls)


def sends_a_file(call: Call) -> bool:
    return call.has("-T", "--upload-file", "--post-file", "--body-file") or any(
        re.match(r"(?:-\w+|[-\w]+=)?@[-\w$/.]", word) for word in call.words
    )


def sends(call: Call) -> bool:
    """For curl: it does more than fetch."""
    return call.has(*_SENDS, "-F", "--form") or sends_a_file(call)


def prunes(call: Call) -> bool:
    """If it fails, more is kept than was meant."""
    if call.program == "find":
        runs_a_program = not {"-exec", "-execdir"}.isdisjoint(call.words[:-1])
        return "rm" in call.words or ("-delete" in call.words and not runs_a_program)
    if call.program in programs()["uploaders"]:
        is_listing = call.piped_to and any(word.startswith(("ls", "list-")) for word in call.operands[:2])
        return bool(is_listing) or not {"rm", "del", "delete"}.isdisjoint(call.operands[:2])
    return call.program == "rm" or (call.program == "xargs" and "rm" in call.words)


def fails_on_purpose(call: Call) -> bool:
    leaves = call.program in ("exit", "return") and call.words[1:] not in (("0",), ("$?",))
    return leaves or call.program == "false"


def changes_cluster(call: Call) -> bool:
    return call.program in ("kubectl", "oc") and not _CHANGES.isdisjoint(call.operands[:1])


def only_reads(call: Call) -> bool:
    if call.program == "curl":
        return not sends(call)
    is_client = call.program in programs_that_are("clients")
    return is_client and not programs_that_are("showing").isdisjoint(call.operands[:2])


def is_own_program(call: Call) -> bool:
    """It is run for its effect, and is no common tool."""
    known = programs_that_are("clients", "local", "preparations", "transfers", "built-in")
    is_known = call.program in known or call.program in programs()["installers"]
    return call.program[:1].isalnum() and not (
        is_known or call.is_substituted or call.kept_in or call.is_piped_to
    )


def is_work(call: Call, read: set[str]) -> bool:
    """Neither housekeeping, nor a step that prepares the next one, which then fails in its place."""
    subcommands = {word.partition(" ")[0] for word in call.operands[:2]}
    if call.program in programs_that_are("local"):  # in `tar -cf a config`, config is a folder
        subcommands = set()
    if call.program == "ssh":
        subcommands = {call.words[-1].partition(" ")[0]}
    if call.program == "curl" and call.kept_in and sends(call):
        return call.kept_in not in read
    if _is_housekeeping(call):
        return False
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
        or call.words[1:] == ("-V",)
        or (call.program == "gpg" and call.has("--import"))
        or (call.program == "ssh" and call.has("-N"))  # a tunnel
        or _is_silenced(call)
    )


def _is_housekeeping(call: Call) -> bool:
    """It sweeps up what nobody keeps, and the next run finds all that this one has left."""
    if call.program in ("kubectl", "oc"):
        verb, kind, *names = (*call.operands, "", "")
        is_sweep = not any(names) and "/" not in kind and not call.has("-l", "--selector")
        return verb == "delete" and is_sweep and bool(re.match(_LEFTOVERS, kind))
    if call.program == "find" and not {"chmod", "chown"}.isdisjoint(call.words):
        return True
    return call.program in ("find", "rm") and prunes(call) and bool(re.search(_SCRATCH, " ".join(call.words)))


def _is_silenced(call: Call) -> bool:
    """Whoever throws its errors away does not want to hear of them."""
    redirects = set(call.redirects)
    is_quiet = {(">", "/dev/null"), ("2>&", "1")} <= redirects  # on the main work, that is a crontab's habit
    return ("2>", "/dev/null") in redirects or (is_quiet and call.is_conditional)


def variables_read(launch: Launch) -> set[str]:
    """Those that the script does more with than print."""
    uses = (call for call in launch.calls if not (call.program in ("echo", "printf") and call.is_logged))
    return {name for call in uses for name in call.variables} | launch.variables.switched_on
