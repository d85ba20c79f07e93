"""Which hidden failures surely lose data."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm
from cronproof.shell import Script

if TYPE_CHECKING:
    from cronproof.shell.analysis import Culprit

_MOVES = frozenset(("backup", "copy", "copyto", "move", "put", "rcat", "restore", "sync"))
_CHECKS = ("[", "test", "grep")
_UNPACKERS = ("gzip", "gunzip", "pg_restore", "tar", "xz", "zstd")


def worst_of(culprits: Sequence["Culprit"], script: Script, launch: Launch) -> tuple["Culprit", Harm | None]:
    moving = [each for each in culprits if each.program in programs_that_are("dumps", "transfers")]
    culprit = (moving or culprits)[0]
    return culprit, harm_of(culprit, script, launch)


def harm_of(culprit: "Culprit", script: Script, launch: Launch) -> Harm | None:
    """A silent loss, for a dump or a transfer after which nothing decides to fail the run."""
    if culprit.program not in programs_that_are("dumps", "transfers") or script not in launch.scripts[:1]:
        return None
    later = [call for call in launch.calls if call.script and call.line >= culprit.line]
    own = [call for call in later if call.program == culprit.program and call.line <= culprit.line + 1]
    moves_data = culprit.program in programs_that_are("dumps") or any(
        call.program not in ("restic", "rclone", "s3cmd") or not _MOVES.isdisjoint(call.operands)
        for call in own
    )
    may_notice = any(
        call.program in _CHECKS
        or (call.program in ("exit", "return") and call.words[1:] != ("0",))
        or (call.program in _UNPACKERS and call.has("-t", "--test", "-l", "--list"))
        for call in later
    )
    return Harm.SILENT_LOSS if moves_data and not may_notice else None
