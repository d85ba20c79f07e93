"""What doctor says of hosts that are made up in a folder. No cluster starts."""

import argparse
import json
import os
import sys

import pytest

from cronproof_e2e import doctor
from cronproof_e2e.clusters import ClusterOptions, NoProvider
from cronproof_e2e.clusters.local import cgroups, host, rootless

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the local provider needs Linux")

PROGRAMS = "apt-get dpkg-deb containerd ctr runc ip iptables unshare setpriv mount newuidmap newgidmap"
ALL = "cpuset cpu io memory pids"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An ordinary user's on cgroup v2, with every program and no container engine. Files change it."""

    def set_up(files=None):
        defaults = {f"bin/{name}": "" for name in PROGRAMS.split()}
        defaults |= {"etc/subuid": "# ids\nana:100000:65536\n", "etc/subgid": "ana:100000:65536\n"}
        defaults |= {"cgroup/cgroup.controllers": ""}
        defaults |= {"cgroup/cgroup.procs": ""}
        for name, text in (defaults | (files or {})).items():
            if text is not None:
                (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                path.write_text(f"#!/bin/sh\n{text}" if name.startswith("bin/") else text)
                path.chmod(0o755)

    monkeypatch.setitem(os.environ, "PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(host, "SEARCH_PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(host, "cni_folder", lambda: "present")
    monkeypatch.setattr(host, "host_platform", lambda: "linux-64")
    monkeypatch.setattr(rootless, "is_rootless", lambda: True)
    monkeypatch.setattr(rootless, "_user_name", lambda: "ana")
    monkeypatch.setattr(cgroups, "hierarchies", lambda _="self": {"": "/work/shell"})
    for module, name in ((rootless, "ETC"), (rootless, "SYSCTLS"), (cgroups, "SYSTEMD")):
        monkeypatch.setattr(module, name, tmp_path / name.lower())
    monkeypatch.setattr(cgroups, "ROOT", tmp_path / "cgroup")
    return set_up


@pytest.fixture
def ask(capsys):
    def ask(form="text"):
        return doctor.run(argparse.Namespace(format=form)), capsys.readouterr().out

    return ask


def systemd_delegates(controllers):
    return {"systemd/booted": "", "bin/systemd-run": f"echo {controllers}"}


@pytest.mark.parametrize(
    ("files", "setting", "has_limits"),
    [
        ({}, "rootless, with no cgroups", False),
        ({"cgroup/cgroup.controllers": None, "cgroup/memory/tasks": ""}, "rootless, with no cgroups", False),
        (systemd_delegates(ALL), "rootless, on cgroup v2, in a systemd scope", True),
        (systemd_delegates("memory pids"), "rootless, with no cgroups", False),
        ({"cgroup/cgroup.controllers": ALL}, "rootless, on cgroup v2", True),
        # A container's root holds processes, and so cannot pass controllers down.
        (
            {"cgroup/cgroup.controllers": ALL, "cgroup/cgroup.type": "domain", "cgroup/cgroup.procs": "1"}
            | {"cgroup/cgroup.subtree_control": ""},
            "rootless, with no cgroups",
            False,
        ),
    ],
)
def test_limits_are_claimed_only_with_cgroups(machine, ask, files, setting, has_limits):
    machine(files)
    code, output = ask("json")
    local, _ = json.loads(output)["providers"]
    assert (code, local["setting"], local["capabilities"]["enforces_limits"]) == (0, setting, has_limits)
    assert json.loads(output)["provider"] == ClusterOptions().choose_provider() == "local"
    assert ("reported as not run" in ask()[1]) != has_limits


@pytest.mark.parametrize(
    ("files", "fix"),
    [
        ({"bin/newuidmap": None}, "sudo apt-get install uidmap"),
        (
            {"etc/subuid": "bo:100000:65536\nana:165536:10\n"},
            "sudo usermod --add-subuids 165546-231081 --add-subgids 165546-231081 ana",
        ),
        (
            {"bin/unshare": "exit 1", "sysctls/kernel/apparmor_restrict_unprivileged_userns": "1\n"},
            "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0",
        ),
        (
            {"bin/apt-get": None, "bin/dnf": "", "bin/ip": None, "bin/runc": None},
            "sudo dnf install iproute runc",
        ),
        (
            {"bin/containerd": "echo containerd github.com/containerd/containerd/v2 v2.1.4"}
            | systemd_delegates("pids"),
            host.DELEGATE,
        ),
    ],
)
def test_the_one_missing_thing_comes_with_its_command(machine, ask, files, fix):
    machine(files)
    code, output = ask()
    assert (code, output.splitlines()[0]) == (1, "No cluster can start here.")
    assert f"  To mend it: {fix}\n" in output
    with pytest.raises(NoProvider) as refusal:
        ClusterOptions().choose_provider()
    assert fix in str(refusal.value)
