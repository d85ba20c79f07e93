"""Small repositories on which the real command must give a stated result. Expectations are model-labelled.

`data/cases/GROUP/cases.yaml` maps a name to a case, which runs in a git repository made from the folder of
that name. If the folder has `before/` and `after/`, the first is committed and the second is the change.

    right   why this is the right result
    run     a shell command; `cronproof lint .` unless given. $SOUND is a CronJob with no finding
    exit    the right exit codes
    has     patterns that the output must match, and `lacks` those that it must not
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from lint_support import DATA, ROOT

from cronproof_e2e.programs import conda_prefix

CASES = DATA / "cases"
REGISTRY_AS_WRITTEN = b"127.0.0.1:5055"
COMMIT = "git -c user.name=case -c user.email=case@example.com commit -q --allow-empty -m case"


class EveryTagExists(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response_only(200)
        self.send_header("Docker-Content-Digest", f"sha256:{hashlib.sha256(self.path.encode()).hexdigest()}")
        self.send_header("Content-Type", "application/vnd.oci.image.index.v1+json")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_HEAD


@pytest.fixture(scope="module")
def registry():
    with ThreadingHTTPServer(("127.0.0.1", 0), EveryTagExists) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def lay_out(source, repository, registry):
    def copy(original, copied):
        Path(copied).write_bytes(Path(original).read_bytes().replace(REGISTRY_AS_WRITTEN, registry.encode()))

    def stage(folder, then="true"):
        if folder.is_dir():
            shutil.copytree(folder, repository, copy_function=copy, dirs_exist_ok=True)
        subprocess.run(f"git init -q && git add -A && {then}", shell=True, cwd=repository, check=True)

    repository.mkdir()
    if (source / "before").is_dir():
        stage(source / "before", f"{COMMIT} && git rm -rq .")
        stage(source / "after")
    else:
        stage(source, COMMIT)


@pytest.mark.parametrize(
    ("source", "case"),
    [
        pytest.param(index.parent / name, case, id=f"{index.parent.name}/{name}")
        for index in sorted(CASES.glob("*/cases.yaml"))
        for name, case in yaml.safe_load(index.read_text()).items()
    ],
)
def test_case(source, case, tmp_path, registry):
    lay_out(source, repository := tmp_path / "repository", registry)
    programs = [Path(sys.executable).parent, *(conda_prefix(name) / "bin" for name in ("helm", "kustomize"))]
    environment = os.environ | {
        "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
        "CHART": str(ROOT / "charts/cronjobs"),
        "SOUND": str(CASES / "sound.yaml"),
        "CRONPROOF_CACHE": str(tmp_path / "cache"),
        "KUBECONFIG": os.devnull,
        "NO_COLOR": "1",
    }
    done = subprocess.run(
        ["bash", "-c", case.get("run", "cronproof lint .")],
        cwd=repository,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    story = f"{case['right']}\n{done.stdout}"
    assert done.returncode in case.get("exit", [done.returncode]), story
    assert [each for each in case.get("has", []) if not re.search(each, done.stdout)] == [], story
    assert [each for each in [*case.get("lacks", []), "Traceback"] if re.search(each, done.stdout)] == [], (
        story
    )
