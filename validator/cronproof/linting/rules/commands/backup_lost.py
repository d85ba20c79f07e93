"""The job dumps a database to a place that is deleted with its Pod.

An `emptyDir` and the container's own filesystem go when the Pod does. Every run succeeds, and there is no
backup. A job that runs anything else which could send the file away is left alone. A script that deletes its
dump at once is reported too.
"""

from collections.abc import Iterator
from itertools import pairwise

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import dumps, saves
from cronproof.linting.runtime.writes import writes_of
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.SILENT_LOSS
HELP = "write to a claim, or upload the file:\n  persistentVolumeClaim:\n    claimName: my-backup"


_TRANSIENT = {"name", "emptyDir", "configMap", "secret", "projected", "downwardAPI", "ephemeral"}


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    clients = launch.calls_of(*programs_that_are("dumps"), "etcdctl", "kubectl", "oc")
    dumping = {call.program for call in clients if dumps(call) or saves(call)}
    may_send = any(call.program in ("kubectl", "oc") and not dumps(call) for call in clients)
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
