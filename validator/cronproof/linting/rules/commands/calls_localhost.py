"""The job calls `localhost`, where nothing listens.

A job has a Pod of its own, so `localhost` is not the application's Pod, as it was for a crontab beside the
application. PostgreSQL's clients also look there when they are given no host. Pods with a sidecar, an
injector's annotation or the node's network are left alone, and so are jobs that run a program which is not
known.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.addresses import addresses_of
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.LIKELY_FAILURE
HELP = "call the application's Service:\n  curl --fail http://my-app/tasks/nightly"

_MESH_PORTS = (4191, 15000, 15020, 15021)


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    job = launch.job
    if len(job.containers) > 1 or job.pod.get("hostNetwork") or job.pod_metadata.get("annotations"):
        return
    if call := _without_a_host(launch):
        message = (
            f"`{call.program}`{call.where} is given no host, so it looks for a server in the job's own Pod"
        )
        yield Problem(
            launch.place(call), message, "name the server, in `env`:\n  - {name: PGHOST, value: db}"
        )
    is_closed = launch.runs_only("clients", "local") and not any(call.is_background for call in launch.calls)
    for address in addresses_of(launch) if is_closed else ():
        if (
            address.is_called
            and address.host in ("localhost", "127.0.0.1")
            and address.port not in _MESH_PORTS
        ):
            yield Problem(address.path, "the job calls localhost, but nothing else runs in its Pod")
            return


def _without_a_host(launch: Launch) -> Call | None:
    """Only in the official image, since another may have a host of its own."""
    if launch.image.name != "postgres":
        return None
    names, is_whole = launch.environment
    may_be_told = not is_whole or not {"PGHOST", "PGHOSTADDR", "PGSERVICE"}.isdisjoint(names)
    if may_be_told or any("/run" in folder for folder in launch.mount_paths):
        return None
    if launch.has_word(r"^PG[HS]") or not launch.runs_only("clients", "local"):
        return None
    for call in launch.calls_of("psql", "pg_dump", "pg_dumpall", "vacuumdb", "reindexdb"):
        is_told = call.has("-h", "-V", "--host", "--version", "--help") or any(
            re.search(r"://|\$|host=|service=", word) for word in call.words
        )
        if not (call.is_tested or is_told):
            return call
    return None
