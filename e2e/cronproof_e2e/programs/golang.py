"""Programs built from Go modules."""

import os
import shutil
import sys
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import Result, run
from cronproof_e2e.programs.cache import cached
from cronproof_e2e.programs.conda import conda_program


def pinned_go(*arguments: str | Path, **variables: str) -> Result:
    """Run the Go of conda-forge, whatever the user's own is set up for."""
    environment = {**os.environ, "CGO_ENABLED": "0", "GOWORK": "off", **variables}
    environment.pop("GOROOT", None)
    return run(conda_program("go"), *arguments, env=environment, timeout=3600)


def go_program(name: str, package: str, *flags: str) -> Path:
    """Build `package` (`path@version`) once, with the Go on PATH or else the pinned one."""
    options = ["-ldflags=-s -w", *flags]

    def build(folder: Path) -> None:
        print(f"Building {package} into {folder}; this can take minutes, once", file=sys.stderr)
        environment = {**os.environ, "GOBIN": str(folder), "CGO_ENABLED": "0"}
        try:
            run("go", "install", *options, package, env=environment, timeout=3600)
        except CronproofError as error:
            if shutil.which("go") and "requires go >=" not in str(error):
                raise
            pinned_go("install", *options, package, GOBIN=str(folder))

    return cached(name, f"{package} {options}", build) / name
