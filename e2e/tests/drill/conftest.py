from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml

JOBS = Path(__file__).with_name("jobs")


class Draft:
    """The files in jobs/ as data. A test changes them, and then writes them out."""

    def __init__(self, folder):
        self.folder = folder
        self.drill = yaml.safe_load((JOBS / "drill.yaml").read_text())
        self.objects = list(yaml.safe_load_all((JOBS / "manifests.yaml").read_text()))
        self.cronjob, self.service, self.database = self.objects
        self.job = self.cronjob["spec"]["jobTemplate"]["spec"]
        self.pod = self.job["template"]["spec"]
        self.container = self.pod["containers"][0]
        self.scripts = {"common.sh": (JOBS / "common.sh").read_text()}
        self.objects.append(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "job"}, "data": self.scripts}
        )
        self.use("sound")

    def use(self, job):
        self.scripts["job.sh"] = (JOBS / f"{job}.sh").read_text()

    def write(self):
        (self.folder / "manifests.yaml").write_text(yaml.safe_dump_all(self.objects, sort_keys=False))
        (self.folder / "drill.yaml").write_text(yaml.safe_dump(self.drill, sort_keys=False))
        return str(self.folder / "drill.yaml")

    def where(self, file, text):
        """FILE:LINE of the first line that has the text."""
        lines = (self.folder / file).read_text().split("\n")
        return f"{self.folder / file}:{next(n for n, line in enumerate(lines, 1) if text in line)}:"


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path)


@pytest.fixture
def local_provider(monkeypatch):
    """For `--check`, on a machine that may not be able to start a cluster."""
    monkeypatch.setattr("cronproof_e2e.clusters.providers.obstacle_of", lambda _: None)


@pytest.fixture
def on_cluster(cluster, monkeypatch):
    """Has the command use the run's cluster in place of a new one."""
    monkeypatch.setattr("cronproof_e2e.drill.command.open_cluster", lambda _: nullcontext(cluster))
