"""The kind provider, through pytest-kind."""

import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
import uuid
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

from cronproof.support.errors import CronproofError, needs_extra
from cronproof_e2e.clusters.base import Cluster, OwnCluster
from cronproof_e2e.clusters.local.cgroups import CONTROLLERS, SYSTEMD
from cronproof_e2e.clusters.local.host import DELEGATE
from cronproof_e2e.commands import run
from cronproof_e2e.images.engine import installed_engines, running_engine
from cronproof_e2e.locks import locked
from cronproof_e2e.obstacles import Obstacle, install_command
from cronproof_e2e.programs import cache_dir, go_program
from cronproof_e2e.programs.kubectl import kubectl

KIND_MODULE = "sigs.k8s.io/kind@v0.33.0"
# The same Kubernetes as the local provider and the pinned kubectl.
NODE_IMAGE = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48"


def obstacle() -> Obstacle | None:
    if not (installed := installed_engines()):
        return Obstacle(
            "it needs Docker or Podman", install_command(apt="podman", dnf="podman", brew="podman")
        )
    if not (engine := running_engine()):
        return _why_not_running(installed[0])
    try:
        has_cgroups = _has_cgroups(engine)
    except (CronproofError, ValueError, KeyError, TypeError, AttributeError):
        return Obstacle(f"it needs an engine that kind understands, and `{engine} info` gives no usable JSON")
    if not has_cgroups:
        need = f"rootless {engine} needs cgroup v2, and the cpu, memory and pids controllers from systemd"
        return Obstacle(need, DELEGATE)
    if not importlib.util.find_spec("pytest_kind"):
        return Obstacle("it needs pytest-kind", "pip install '.[kind]'")
    return None


def _why_not_running(engine: str) -> Obstacle:
    try:
        said = run(engine, "info", check=False, timeout=30).stderr.strip()
    except CronproofError as error:
        said = str(error)
    need = f"it needs a running engine, and `{engine} info` fails"
    if sys.platform == "darwin":
        return Obstacle(need, "podman machine start" if engine == "podman" else "open -a Docker")
    if engine == "podman":  # it has no service to start
        return Obstacle(f"{need}: {''.join(said.splitlines()[-1:])}")
    if "permission denied" in said.lower():
        return Obstacle("you may not use Docker's socket", 'sudo usermod -aG docker "$USER" && newgrp docker')
    return Obstacle(need, "sudo systemctl start docker" if SYSTEMD.is_dir() else "sudo service docker start")


def _has_cgroups(engine: str) -> bool:
    """What kind demands of a rootless engine."""
    info = json.loads(run(engine, "info", "--format", "{{json .}}", timeout=30).stdout)
    if engine == "docker":
        limits = all(info.get(key) for key in ("MemoryLimit", "PidsLimit", "CPUShares"))
        return "name=rootless" not in (info.get("SecurityOptions") or ()) or (
            limits and info["CgroupVersion"] == "2"
        )
    host = info["host"]
    limits = CONTROLLERS.issubset(host.get("cgroupControllers") or ())
    return not host["security"]["rootless"] or (limits and host["cgroupVersion"] == "v2")


def names() -> list[str]:
    """The clusters that were started here and not yet removed."""
    return sorted(record.parent.name for record in (cache_dir() / "kind-clusters").glob("*/owner"))


class KindCluster(OwnCluster):
    provider = "kind"
    can_kill = True
    can_freeze = True
    enforces_limits = True
    enforces_network_policy = None  # kindnetd enforces it, but fails open
    has_route_out = True

    def __init__(self, name: str) -> None:
        self.name = name
        folder = cache_dir() / "kind-clusters" / name
        Cluster.__init__(self, folder / "kubeconfig", f"kind-{name}", folder)

    @classmethod
    def obstacle(cls) -> Obstacle | None:
        return obstacle()

    @classmethod
    def setting(cls) -> str:
        return f"with {running_engine()}"

    @classmethod
    def start(cls, *, owner: int | None = None) -> Self:
        """Start a cluster. If the process `owner` dies without stopping it, the next start does."""
        _kind()
        if not (engine := running_engine()):
            raise CronproofError(f"cannot start a kind cluster: {obstacle()}")
        with locked(cache_dir() / "kind-clusters.lock"):
            for record in (cache_dir() / "kind-clusters").glob("*/owner"):
                if not _is_running(int(record.read_text() or os.getpid())):
                    cls(record.parent.name)._try_to_stop()
        cluster = cls(f"cronproof-{uuid.uuid4().hex[:8]}")
        cluster.folder.mkdir(0o700, parents=True)
        try:
            (cluster.folder / "engine").write_text(engine)
            (cluster.folder / "owner").write_text(str(os.getpid() if owner is None else owner or 1))
            cluster._call("create")
            cluster.kubectl("wait", "--for=condition=Ready", "nodes", "--all", "--timeout=240s")
            cluster.kubectl(
                "--namespace=kube-system", "rollout", "status", "deployment/coredns", "--timeout=240s"
            )
        except BaseException as error:
            try:
                if isinstance(error, CronproofError):
                    raise CronproofError(f"{error}\nIts logs are in {cluster._keep_logs()}") from error
                raise
            finally:
                cluster._try_to_stop()
        return cluster

    def stop(self) -> None:
        self._call("delete")
        shutil.rmtree(self.folder, ignore_errors=True)

    def load_archive(self, archive: Path) -> None:
        self._run_kind("load", "image-archive", archive.absolute(), timeout=900)

    def save_node_logs(self, folder: Path) -> None:
        self._run_kind("export", "logs", folder.absolute(), check=False)

    def _run_kind(self, *arguments: str | Path, **options: Any) -> None:
        run(_kind(), *arguments, "--name", self.name, env=self._environment, **options)

    def _try_to_stop(self) -> None:
        """A cluster that cannot be deleted must not hide another error, nor keep a new one from starting."""
        try:
            self.stop()
        except CronproofError as error:
            print(f"{error}\nTo try again: {self.removal_command}", file=sys.stderr)

    def _keep_logs(self) -> Path:
        shutil.rmtree(kept := cache_dir() / "failed-start", ignore_errors=True)
        kept.mkdir(exist_ok=True)
        with suppress(OSError, CronproofError):
            shutil.copy(self.folder / "kind.log", kept)
            self.save_node_logs(kept)
        return kept

    def _ctr(self, node: str, *arguments: str | Path) -> None:
        # A kind node is a container of the same name.
        run(self._engine, "exec", node, "ctr", "--namespace=k8s.io", *arguments)

    @property
    def _engine(self) -> str:
        record = self.folder / "engine"
        return record.read_text() if record.exists() else "docker"

    @property
    def _environment(self) -> dict[str, str]:
        """Left to itself, kind takes a Docker that is installed but stopped over a Podman that runs."""
        return {**os.environ, "KIND_EXPERIMENTAL_PROVIDER": self._engine}

    def _call(self, method: str) -> None:
        with needs_extra("kind"):
            import pytest_kind

        # pytest-kind would leave what kind says on the terminal, and out of the error.
        log, logging_kind = self.folder / "kind.log", self.folder / "kind"
        log.write_text("")
        logging_kind.write_text(
            f'#!/bin/sh\nexec {shlex.quote(str(_kind()))} "$@" 2>>{shlex.quote(str(log))}\n'
        )
        logging_kind.chmod(0o700)
        programs = {"kind_path": logging_kind, "kubectl_path": kubectl()}
        with chdir(self.folder):  # its constructor makes .pytest-kind in the working directory
            driver: Any = pytest_kind.KindCluster(self.name, self.kubeconfig, image=NODE_IMAGE, **programs)
        try:
            with patch.dict(os.environ, self._environment):  # pytest-kind takes no environment
                getattr(driver, method)()
        except subprocess.CalledProcessError as error:
            said = log.read_text(errors="replace")[-3000:].strip() or error
            raise CronproofError(f"kind could not {method} the cluster {self.name}: {said}") from error


def _kind() -> Path:
    if chosen := os.environ.get("CRONPROOF_KIND"):
        return Path(chosen)
    return go_program("kind", KIND_MODULE)


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True
