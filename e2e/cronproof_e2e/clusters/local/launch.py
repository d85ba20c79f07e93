"""Starting a command in stages, so that its user ids and cgroups can be set from outside on the way."""

import subprocess
from collections.abc import Sequence

from cronproof.support.errors import CronproofError

PAUSE = ("sh", "-c", 'echo; read -r _ && exec "$@"', "pause")
"""Part of a command line: it waits there until it is resumed, and ends if its parent does."""


class NodeLaunch:
    def __init__(self, command: Sequence[str], pass_fds: Sequence[int] = ()) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, pass_fds=pass_fds, bufsize=0
        )
        self.pid = self.process.pid

    def wait_for_pause(self) -> None:
        assert self.process.stdout
        if not self.process.stdout.readline():
            raise CronproofError(f"cannot make the node's namespaces: exit code {self.process.wait()}")

    def resume(self) -> None:
        assert self.process.stdin
        self.process.stdin.write(b"\n")
