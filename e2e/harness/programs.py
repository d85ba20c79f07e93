"""Prometheus, promtool, the Pushgateway, kube-state-metrics and an image registry.

`python -m harness.programs` fetches the first four ahead of the tests.
"""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import run
from cronproof_e2e.programs.cache import cached
from cronproof_e2e.programs.debian import unpacked
from cronproof_e2e.programs.golang import go_program, pinned_go

KUBE_STATE_METRICS = "k8s.io/kube-state-metrics/v2@v2.20.0"
PROMETHEUS = "github.com/prometheus/prometheus@v0.313.7"  # Prometheus 3.13.7
PUSHGATEWAY = "github.com/prometheus/pushgateway@v1.11.1"


def kube_state_metrics() -> Path:
    """Debian has no package of it. It watches a few objects here, so a quick build beats a quick program."""
    name = "kube-state-metrics"
    return _on_path(name) or go_program(name, KUBE_STATE_METRICS, "-gcflags=all=-N -l -dwarf=false")


def prometheus() -> Path:
    return _on_path("prometheus") or _from_debian("prometheus", "prometheus") or from_source("prometheus")


def promtool() -> Path:
    # From Debian 13, it has a package of its own.
    return (
        _on_path("promtool") or _from_debian("promtool", "promtool", "prometheus") or from_source("promtool")
    )


def pushgateway() -> Path:
    debian = "prometheus-pushgateway"
    found = _on_path("pushgateway") or _on_path(debian) or _from_debian(debian, debian)
    return found or go_program("pushgateway", PUSHGATEWAY)


def docker_registry() -> Path:
    """The CNCF's Distribution registry."""
    return _on_path("docker-registry") or unpacked("docker-registry") / "usr/bin/docker-registry"


def from_source(program: str) -> Path:
    """`prometheus` or `promtool`, built inside their module, as `go install` refuses its `replace` lines."""

    def build(folder: Path) -> None:
        print(f"Building {PROMETHEUS} into {folder}; this can take minutes, once", file=sys.stderr)
        module = json.loads(pinned_go("-C", folder, "mod", "download", "-json", PROMETHEUS).stdout)
        options = ["-tags=remove_all_sd", "-ldflags=-s -w", "-o", f"{folder}/"]
        commands = ["./cmd/prometheus", "./cmd/promtool"]
        pinned_go("-C", module["Dir"], "build", *options, *commands)

    return cached("prometheus", PROMETHEUS, build) / program


def _on_path(program: str) -> Path | None:
    return Path(found) if (found := shutil.which(program)) else None


def _from_debian(program: str, *packages: str) -> Path | None:
    """From the first of `packages` that apt offers, if it runs here. Asking apt takes seconds."""

    def choose(folder: Path) -> None:
        for package in packages:
            with suppress(CronproofError):
                run(path := unpacked(package) / "usr/bin" / program, "--version")
                return (folder / program).symlink_to(path)
        raise CronproofError(f"apt has no {program} that runs here")

    with suppress(CronproofError):
        return cached(program, f"the first of {packages}", choose) / program
    return None


if __name__ == "__main__":
    try:
        for fetch in (promtool, prometheus, pushgateway, kube_state_metrics):
            print(fetch())
    except CronproofError as error:
        sys.exit(str(error))
