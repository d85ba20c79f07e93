"""Choosing a provider and preparing the host. No cluster starts."""

import os
import tempfile

import pytest

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import ClusterOptions, NoProvider, kind, open_cluster
from cronproof_e2e.clusters.existing import ExistingCluster
from cronproof_e2e.clusters.local import host
from cronproof_e2e.locks import run_folder


@pytest.fixture
def machine(monkeypatch):
    def set_obstacles(local_obstacle, kind_obstacle):
        monkeypatch.setattr(host, "obstacle", lambda: local_obstacle)
        monkeypatch.setattr(kind, "obstacle", lambda: kind_obstacle)

    return set_obstacles


def test_auto_takes_the_first_provider_that_can_run(machine):
    machine(None, None)
    assert ClusterOptions().choose_provider() == "local"
    assert ClusterOptions(provider="kind").choose_provider() == "kind"
    assert ClusterOptions(context="staging").choose_provider() == "existing"
    machine("it needs root", None)
    assert ClusterOptions().choose_provider() == "kind"
    with pytest.raises(NoProvider, match="local: it needs root"):
        ClusterOptions(provider="local").choose_provider()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"provider": "existing"}, "the current one is never assumed"),
        ({"kubeconfig": "config"}, "the current one is never assumed"),
        ({"provider": "local", "context": "prod"}, "only for the existing provider"),
        ({"reuse": "dev", "context": "prod"}, "only for the existing provider"),
        ({"provider": "kind", "reuse": "dev"}, "only a local cluster can be reused"),
        ({"provider": "minikube"}, "choose auto, local, kind, existing"),
        ({"reuse": "../elsewhere"}, "is not a cluster name"),
        ({"reuse": "never-started"}, "up never-started` starts it"),
    ],
)
def test_unclear_options_are_refused(options, message):
    with pytest.raises(CronproofError, match=message), open_cluster(ClusterOptions(**options)):
        pass


@pytest.mark.parametrize(("command", "message"), [("load 'it", "cannot read"), ("load it", "must contain")])
def test_a_bad_load_command_is_refused(tmp_path, command, message):
    with pytest.raises(CronproofError, match=message):
        ExistingCluster(None, "any", tmp_path, load_command=command)


def test_a_killed_runs_folder_is_cleared_and_a_live_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with run_folder() as live:
        (tmp_path / "cronproof-run-killed").mkdir()
        (tmp_path / "cronproof-run-killed/in-use").touch()
        with run_folder() as later:
            assert set(tmp_path.iterdir()) == {live, later}
    assert not list(tmp_path.iterdir())


@pytest.fixture
def debian(tmp_path, monkeypatch):
    """A PATH with Docker's containerd on it, and an apt-get that only records its calls."""
    for name in ("apt-get", "containerd", "ctr", "runc", "ip", "unshare", "setpriv", "mount"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$SYSTEMD_OFFLINE $*" >>{tmp_path}/calls\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path))
    monkeypatch.setattr(host, "SEARCH_PATH", str(tmp_path))
    monkeypatch.setattr(host, "cni_folder", lambda: None)
    monkeypatch.setattr(host, "host_obstacle", lambda: None)
    return tmp_path


def test_setup_installs_only_what_is_missing_and_starts_no_service(debian, capfd):
    host.install_packages()
    install = (debian / "calls").read_text().splitlines()[-1]
    assert install.startswith("1 ")
    assert install.endswith("--no-remove busybox-static containernetworking-plugins iptables")
    assert "Installing Debian packages" in capfd.readouterr().err


def test_setup_does_nothing_where_it_cannot_help(debian, monkeypatch):
    monkeypatch.setattr(host, "host_obstacle", lambda: "it needs root")
    assert "it needs root" in host.install_packages()
    monkeypatch.setattr(host, "host_obstacle", lambda: None)
    (debian / "apt-get").unlink()
    assert "there is no apt-get" in host.install_packages()
    assert not (debian / "calls").exists()
