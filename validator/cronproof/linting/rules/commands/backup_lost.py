"""The job dumps a database to a place that is deleted with its Pod.

An `emptyDir` and the container's own filesystem go when the Pod does. Every run succeeds, and there is no
backup. A job that runs anything else which could send the file away is left alone. A script that deletes its
dump at once is reported too, and so is one that mixes the tool's messages into the dump with `2>&1`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import dumps, saves
from cronproof.linting.runtime.writes import writes_of
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.SILENT_LOSS
HELP = "write to a claim, or upload the file:\n  persistentVolumeClaim:\n    claimName: my-backup"


_NO_DUMP = r"(?i)^/dev/|(?<![a-z])(?:logs?|logfile|out|txt)(?![a-z])|^\$$"
_OPTIONS = r"(?i)\$\{?(?:[@*]|\w*(?:opt|arg|flag|param))"
_MERGE = ("2>&", "1")
_PACKERS = ("gzip", "pigz", "bzip2", "xz", "zstd", "gpg", "openssl", "age")
_TRANSIENT = {"name", "emptyDir", "configMap", "secret", "projected", "downwardAPI", "ephemeral"}


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    clients = launch.calls_of(*programs_that_are("dumps"), "etcdctl", "kubectl", "oc")
    dumping = {call.program for call in clients if dumps(call) or saves(call)}
    may_send = any(call.program in ("kubectl", "oc") and not dumps(call) for call in clients)
    if dumping and (spoilt := _spoilt_dump(launch)):
        message = f"`2>&1` spoils the dump with the messages of `{spoilt.program}`{spoilt.where}"
        yield Problem(launch.place(spoilt), message, "drop `2>&1`, so that the messages go to the log")
        return
    if not dumping or may_send or not launch.runs_only("dumps", "local", besides=dumping):
        return
    if len(launch.job.containers) > 1 or "lifecycle" in launch.container.spec:
        return
    if removal := _removes_the_dump(launch):
        message = f"`rm`{removal.where} deletes the dump, and nothing has kept a copy"
        yield Problem(launch.place(removal), message, "delete only older backups, or upload this one first")
        return
    kinds = {kind for volume in launch.volumes.values() for kind in volume}
    writes = [(call, path) for call, path in writes_of(launch) if not path.startswith("/dev/")]
    if not writes or (any(_may_last(path, launch) for _, path in writes) and not kinds <= _TRANSIENT):
        return
    yield Problem(
        launch.place(writes[0][0]), "the dump is written to no lasting volume, so it is deleted with the Pod"
    )


def _spoilt_dump(launch: Launch) -> Call | None:
    for call, following in zip_longest(launch.calls, launch.calls[1:]):
        if dumps(call) and _always_speaks(call, launch) and _is_mixed_with_messages(call, following, launch):
            filters = launch.calls_of("sed", "grep", "tail", "awk")
            is_cleaned = any(not each.all_words.isdisjoint(call.output_files) for each in filters)
            return None if is_cleaned else call
    return None


def _is_mixed_with_messages(dump: Call, following: Call | None, launch: Launch) -> bool:
    if not dump.piped_to:
        files = (file for file in dump.output_files[-1:] if not re.search(_NO_DUMP, launch.resolved(file)))
        return any(dump.redirects[-2:] == ((">", file), _MERGE) for file in files)
    # Only the stage's own redirection counts, since a group's does not reach into its pipes.
    stage = following.fed_by if following else None
    is_kept = dump.piped_to in _PACKERS or dump.piped_to in programs()["uploaders"]
    return is_kept and stage is not None and stage.redirects == (_MERGE,)


def _always_speaks(dump: Call, launch: Launch) -> bool:
    """On the standard error, while the dump goes to the standard output."""
    if dump.program == "mongodump":
        return "--archive" in dump.words and not dump.has("--quiet")
    may_name_a_file = any(re.match(_OPTIONS, word) for word in dump.words)
    if may_name_a_file or dump.has(*programs()["outputs"].get(dump.program, "").split()):
        return False
    if dump.program == "mysqldump":  # MySQL's warns of a password in its arguments, and MariaDB's does not
        return launch.image.name == "mysql" and dump.has("-p", "--password")
    return dump.program in ("pg_dump", "pg_dumpall") and dump.has("-v", "--verbose")


def _removes_the_dump(launch: Launch) -> Call | None:
    """The only one, right after it was written."""
    steps = [call for call in launch.calls if call.program not in ("", "echo")]
    if sum(map(dumps, steps)) != 1:
        return None
    pairs = (pair for pair in pairwise(steps) if dumps(pair[0]) and pair[1].program == "rm")
    return next(
        (
            removal
            for dump, removal in pairs
            if not (removal.is_conditional or dump.is_tested)
            and set(dump.output_files) & set(removal.operands)
        ),
        None,
    )


def _may_last(path: str, launch: Launch) -> bool:
    folder = path.partition("$")[0].rpartition("/")[0]
    mount = launch.mount(path.partition("$")[0])
    is_kept = mount and not mount.volume.keys() <= _TRANSIENT
    return bool(is_kept) or not folder.startswith("/") or _may_be_moved(launch)


def _may_be_moved(launch: Launch) -> bool:
    movers = {"cp", "mv", "tar", "zip"}
    finds = launch.calls_of("find")
    return bool(launch.calls_of(*movers)) or any(not movers.isdisjoint(call.words) for call in finds)
