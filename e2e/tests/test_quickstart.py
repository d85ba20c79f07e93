"""The commands of the README and the quickstart, as they are written, from a built wheel and chart."""

import os
import re
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from cronproof_e2e.programs import conda_program

ROOT = Path(__file__).parents[2]

pytestmark = [pytest.mark.cluster, pytest.mark.provider("local")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(script, folder, **variables):
    """Every command must exit 0, or 1 where its comment says so."""
    script = re.sub(r"(?m)^(.*?) +# exits 1.*", r"{ \1 && exit 90 || test $? = 1; }", script)
    environment = {name: value for name, value in os.environ.items() if name != "KUBECONFIG"} | variables
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_quickstart_from_a_wheel_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True
    )
    subprocess.run([conda_program("helm"), "package", ROOT / "charts/cronjobs", "-d", tmp_path], check=True)
    (wheel,), (chart,) = tmp_path.glob("*.whl"), tmp_path.glob("*.tgz")
    assert all(file.name in (ROOT / "docs/quickstart.md").read_text() for file in (wheel, chart))
    install, *steps, remove = blocks("docs/quickstart.md", "sh")
    install = install.replace("'.[all]'", f"--no-compile -qc {ROOT}/requirements-dev.txt '{wheel}[all]'")
    script = "".join([install, f"CHART={chart}\ntrap '{remove.strip()}' EXIT\n", *steps])
    shown = run(script.replace("tour", f"tour-{uuid.uuid4().hex[:6]}"), tmp_path, TMPDIR=str(tmp_path))
    assert re.findall(r"(?m)^error\[(.*?)\]", shown)[:2] == ["backup-lost", "shell-pipefail"]
    assert "default/billing-charge: ready" in shown
    assert re.search(r"\+ doubled +payments.example.com POST /charges", shown)


def test_the_readme_shows_what_its_commands_print(cluster):
    _, lint, drill, *_ = blocks("README.md", "sh")
    tools = [Path(sys.executable).parent, *(conda_program(name).parent for name in ("helm", "kustomize"))]
    path = os.pathsep.join([*map(str, tools), os.environ["PATH"]])
    for script, excerpt in zip((lint, drill), blocks("README.md", "text"), strict=True):
        shown = " ".join(
            run(script.replace(" --only", f" --reuse {cluster.name} --only"), ROOT, PATH=path).split()
        )
        for piece in excerpt.split("..."):
            assert " ".join(piece.split()) in shown
