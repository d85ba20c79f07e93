"""The linters that cronproof is measured beside: how each is fetched, run offline and read."""

import json
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cronproof.inputs.policies import POLICIES
from cronproof_e2e.programs import cached, conda_program, go_program

KUBE_LINTER = "golang.stackrox.io/kube-linter"
CHECKOV = "checkov==3.4.5"


class Linter(NamedTuple):
    command: Callable[[Path], list[str | Path]]
    findings: Callable[[str], list[tuple[str, str]]]  # each one's file and check, from the output
    largest_file: float = math.inf  # in bytes: it passes over a larger one, and says nothing


def cronproof(program: Path) -> Linter:
    return Linter(
        lambda path: [program, "lint", "--no-config", "--profile", "strict", "--format", "json", path],
        lambda out: [(found["file"], found["rule"]) for found in json.loads(out)["findings"]],
    )


def kubeconform() -> Linter:
    """It normally downloads the strict schema; here it gets ours, with the fields and types alone."""
    program = go_program("kubeconform", "github.com/yannh/kubeconform/cmd/kubeconform@v0.8.0")
    schema = POLICIES / "schemas/cronjob.json"

    def copy(folder: Path) -> None:
        shutil.copyfile(schema, folder / "cronjob-v1.json")

    location = (
        cached("kubeconform-schema", schema.read_text(), copy)
        / "{{.ResourceKind}}-{{.ResourceAPIVersion}}.json"
    )
    return Linter(
        lambda path: [
            program,
            "-strict",
            "-skip",
            "Service",
            "-output",
            "json",
            "-schema-location",
            location,
            path,
        ],
        lambda out: [(found["filename"], found["status"]) for found in json.loads(out)["resources"]],
    )


def kube_linter() -> Linter:
    def build(folder: Path) -> None:
        go = shutil.which("go") or str(conda_program("go"))
        for words in (
            "mod init peer",
            f"get {KUBE_LINTER}@v0.6.4",
            f"build -mod=mod {KUBE_LINTER}/cmd/kube-linter",
        ):
            subprocess.run([go, *words.split()], cwd=folder, check=True, capture_output=True)

    program = cached("kube-linter", "v0.6.4", build) / "kube-linter"
    return Linter(
        lambda path: [program, "lint", "--add-all-built-in", "--format", "json", path],
        lambda out: [
            (found["Object"]["Metadata"]["FilePath"], found["Check"]) for found in json.loads(out)["Reports"]
        ],
        largest_file=10 * 1024 * 1024,
    )


def checkov() -> Linter:
    def build(folder: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", CHECKOV], check=True)

    program = cached("checkov", CHECKOV, build) / "bin/checkov"
    os.environ["CKV_SKIP_PACKAGE_UPDATE_CHECK"] = "true"
    flags = ["--framework", "kubernetes", "--skip-download", "--quiet", "--compact", "--output", "json"]
    return Linter(
        lambda path: [program, *flags, "-d" if path.is_dir() else "-f", path],
        lambda out: [
            (found["file_path"], found["check_id"]) for found in json.loads(out)["results"]["failed_checks"]
        ],
    )


def trivy() -> Linter:
    program = conda_program("trivy")
    flags = [
        "--skip-check-update",
        "--skip-version-check",
        "--disable-telemetry",
        "--quiet",
        "--format",
        "json",
    ]
    return Linter(
        lambda path: [program, "config", *flags, "--misconfig-scanners", "kubernetes", path],
        lambda out: [
            (result["Target"], found["ID"])
            for result in json.loads(out)["Results"]
            for found in result.get("Misconfigurations", ())
        ],
    )


PEERS = {"kubeconform": kubeconform, "kube-linter": kube_linter, "checkov": checkov, "trivy": trivy}
