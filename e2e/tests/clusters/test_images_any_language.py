"""Images from conda-forge's packages, and from a registry."""

import gzip
import hashlib
import json
import re
import subprocess
import threading

import pytest
import requests

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill import open_drills
from cronproof_e2e.images import busybox, busybox_image, conda_image, default_architecture, pulled_image
from harness.programs import docker_registry

# The drills of jobs in other languages run Ruby and Java.
JOBS = {
    "findutils": ("job.sh", "touch /tmp/42; find /tmp/42 -printf '%f\\n' -delete", ["sh", "job/job.sh"]),
    "nodejs=22": ("job.js", "console.log(require('adder')(40, 2))", ["node", "job/job.js"]),
}
DOCKER = "application/vnd.docker."


@pytest.mark.parametrize("package", JOBS)
def test_a_job_runs_with_no_launcher(namespace, tmp_path, package):
    name, source, command = JOBS[package]
    (store := tmp_path / "job/node_modules/.store/adder").mkdir(parents=True)
    (store / "index.js").write_text("module.exports = (a, b) => a + b")
    (tmp_path / "job/node_modules/adder").symlink_to(".store/adder")
    (tmp_path / "job" / name).write_text(source)
    namespace.run_pod("job", conda_image("job", packages=[package], sources=[tmp_path / "job"]), command)
    assert (namespace.wait_for_exit("job"), namespace.logs("job")) == (0, "42\n")


@pytest.mark.parametrize("package", ["bioconda::samtools", "https://example.invalid/a.conda", "--help", ""])
def test_only_conda_forge_is_asked(package):
    with pytest.raises(CronproofError, match="is not a package of conda-forge"):
        conda_image("job", packages=[package])


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    """A real one, with `tools/shell`: `multi` is an index, and `other` an image for another architecture."""
    config = {"version": "0.1", "storage": {"inmemory": {}}, "http": {"addr": "127.0.0.1:0"}}
    config["log"] = {"accesslog": {"disabled": True}}
    (file := tmp_path_factory.mktemp("registry") / "config.yml").write_text(json.dumps(config))
    with subprocess.Popen([docker_registry(), "serve", file], stderr=subprocess.PIPE, text=True) as process:
        try:
            host = next(m[1] for line in process.stderr if (m := re.search(r"listening on ([\d.:]+)", line)))
            threading.Thread(target=process.stderr.read, daemon=True).start()
            push_shell(f"http://{host}/v2/tools/shell")
            yield host
        finally:
            process.kill()


def push_shell(url):
    session = requests.Session()
    session.trust_env = False

    def describe(kind, data):
        return {
            "mediaType": DOCKER + kind,
            "size": len(data),
            "digest": f"sha256:{hashlib.sha256(data).hexdigest()}",
        }

    def blob(kind, data):
        upload = session.post(f"{url}/blobs/uploads/").headers["Location"]
        session.put(upload, params={"digest": describe(kind, data)["digest"]}, data=data).raise_for_status()
        return describe(kind, data)

    def manifest(tag, kind, **fields):
        data = json.dumps({"schemaVersion": 2, "mediaType": DOCKER + kind, **fields}).encode()
        session.put(
            f"{url}/manifests/{tag}", data=data, headers={"Content-Type": DOCKER + kind}
        ).raise_for_status()
        return describe(kind, data)

    (layer,), entries = busybox_image().layers, []
    layers = [blob("image.rootfs.diff.tar.gzip", gzip.compress(layer.path.read_bytes(), 1))]
    for tag, architecture in (("other", "s390x"), ("own", default_architecture())):
        platform = {"os": "linux", "architecture": architecture}
        settings = {"Env": ["PATH=/bin", f"WORD={tag}"], "Cmd": ["sh", "-c", "echo $WORD"]}
        config = {**platform, "config": settings, "rootfs": {"type": "layers", "diff_ids": [layer.digest]}}
        described = blob("container.image.v1+json", json.dumps(config).encode())
        entry = manifest(tag, "distribution.manifest.v2+json", config=described, layers=layers)
        entries.append(entry | {"platform": platform})
    manifest("multi", "distribution.manifest.list.v2+json", manifests=entries)


@pytest.fixture(autouse=True)
def no_logins(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text("{}")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))


def test_a_pulled_image_runs_with_its_own_command_and_variables(namespace, registry):
    namespace.run_pod("pulled", pulled_image(f"{registry}/tools/shell:multi"))
    assert (namespace.wait_for_exit("pulled"), namespace.logs("pulled")) == (0, "own\n")


def test_a_drill_file_pulls_its_job_by_name(cluster, registry, tmp_path):
    container = {
        "name": "job",
        "image": "job",
        "command": ["wget", "-qO-", "--post-data=", "http://a.example.com/"],
    }
    template = {"spec": {"restartPolicy": "Never", "containers": [container]}}
    spec = {"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}}
    cronjob = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "pulled"}, "spec": spec}
    drill = {"version": 1, "cronjob": {"manifest": "cronjob.json"}, "fakes": {"a.example.com": {}}}
    drill["images"] = {"job": {"pull": f"{registry}/tools/shell:multi"}}
    (tmp_path / "cronjob.json").write_text(json.dumps(cronjob))
    (tmp_path / "drill.json").write_text(json.dumps(drill))
    with open_drills(tmp_path / "drill.json", cluster) as drills:
        assert [line.line for line in drills.run("repeat").results[0].diff] == ["a.example.com POST /: {}"]


def test_an_image_for_other_nodes_is_refused(registry):
    with pytest.raises(CronproofError, match="is for linux/s390x, and the cluster's nodes are linux/"):
        pulled_image(f"{registry}/tools/shell:other")
    with pytest.raises(CronproofError, match="absent"):
        pulled_image(f"{registry}/tools/shell:absent")


def test_a_host_without_busybox_or_apt_takes_it_from_a_registry(registry, tmp_path, monkeypatch):
    own = busybox.static_busybox(default_architecture())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CRONPROOF_CACHE", str(tmp_path))
    monkeypatch.setattr(busybox, "IMAGE", f"{registry}/tools/shell:multi")
    assert busybox.static_busybox(default_architecture()) == own
    assert list(tmp_path.glob("pulled/*"))
