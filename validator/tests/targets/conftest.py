import json
import os
import shutil
from typing import NamedTuple

import pytest
from lint_support import cronjob
from target_support import TEMPLATE


@pytest.fixture(autouse=True)
def programs(write, on_path, monkeypatch):
    git = os.path.dirname(shutil.which("git"))  # noqa: PTH120
    on_path("helm", "kustomize")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{git}")


@pytest.fixture
def chart(write):
    def chart(folder="chart", template=TEMPLATE, values="schedule: '0 1 * * *'", **fields):
        write(
            f"{folder}/Chart.yaml",
            {"apiVersion": "v2", "name": folder.rpartition("/")[2], "version": "1.0.0", **fields},
        )
        write(f"{folder}/values.yaml", values)
        if template:
            write(f"{folder}/templates/job.yaml", template)

    return chart


@pytest.fixture
def base(write):
    def base(*content):
        write("base/job.yaml", *(content or [cronjob()]))
        write("base/kustomization.yaml", "resources: [job.yaml]")

    return base


class Listing(NamedTuple):
    jobs: list
    unrendered: list

    def of(self, *fields):
        assert self.unrendered == []
        return sorted(tuple(job[field] for field in fields) for job in self.jobs)

    @property
    def reasons(self):
        return {entry["target"]: entry["reason"] for entry in self.unrendered}


@pytest.fixture
def listed(run):
    def listed(*flags, path="."):
        ran = run("list", path, "--format", "json", *flags)
        assert ran.out, ran.err
        found = json.loads(ran.out)
        assert ran.code == (2 if found["summary"]["unchecked"] else 0)
        return Listing(found["cronjobs"], found["unrendered"])

    return listed


@pytest.fixture
def linted(run):
    """Each finding as its rule, its target, and the file and line to edit."""

    def linted(*flags):
        found = json.loads(run("lint", ".", "--format", "json", *flags).out)["findings"]
        return [(each["rule"], each["target"], *each["source"].values()) for each in found]

    return linted
