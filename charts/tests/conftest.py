import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from cronproof_e2e.programs import conda_program

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts/cronjobs"
IMAGE = {"repository": "registry.test/app", "digest": "sha256:" + "a" * 64}


@dataclass
class Job:
    """Short ways into a rendered CronJob."""

    cronjob: dict

    def __post_init__(self):
        self.name = self.cronjob["metadata"]["name"]
        self.spec = self.cronjob["spec"]
        self.job = self.spec["jobTemplate"]["spec"]
        self.pod = self.job["template"]["spec"]
        self.container = self.pod["containers"][0]
        self.env = {v["name"]: v.get("value", v.get("valueFrom")) for v in self.container["env"]}


class Release:
    def __init__(self, text):
        self.text = text
        self.objects = [o for o in yaml.load_all(text, yaml.CSafeLoader) if o]
        self.jobs = {
            o["metadata"]["labels"]["app.kubernetes.io/component"]: Job(o) for o in self.all("CronJob")
        }

    def all(self, kind):
        return [o for o in self.objects if o["kind"] == kind]

    def find(self, kind, name):
        return next((o for o in self.all(kind) if o["metadata"]["name"] == name), None)


class Helm:
    root = ROOT
    chart = CHART
    image = IMAGE

    def __init__(self, program, home):
        self.program = program
        self.home = home

    def run(self, *args, stdin=""):
        # Away from the user's plugins and cluster.
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home)}
        command = [self.program, *map(str, args)]
        return subprocess.run(command, input=stdin, env=env, capture_output=True, text=True, check=False)

    def template(self, *args, values=None, release="rel", chart=CHART):
        text = values if isinstance(values, str) else json.dumps(values or {}, ensure_ascii=False)
        return self.run("template", release, chart, "--namespace", "ns", "-f", "-", *args, stdin=text)

    def render(self, *args, **options):
        done = self.template(*args, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return Release(done.stdout)

    def refusal(self, *args, **options):
        done = self.template(*args, **options)
        assert done.returncode == 1
        return done.stderr

    def values(self, jobs, **release):
        """Values for just these jobs, each an hourly `true` unless it says otherwise."""
        jobs = {name: {"schedule": "0 * * * *", "command": ["true"], **job} for name, job in jobs.items()}
        return {"image": IMAGE, "builtinJobs": False, "jobs": jobs, **release}

    def render_jobs(self, jobs, *args, **release):
        return self.render(*args, values=self.values(jobs, **release))


@pytest.fixture(scope="session")
def helm3(tmp_path_factory):
    """For what the templates alone decide, which does not differ between versions."""
    return Helm(conda_program("helm"), tmp_path_factory.mktemp("helm3"))


@pytest.fixture(scope="session")
def helm4(tmp_path_factory):
    return Helm(conda_program("helm4", "helm"), tmp_path_factory.mktemp("helm4"))


@pytest.fixture(scope="session", params=["helm3", "helm4"])
def helm(request):
    return request.getfixturevalue(request.param)
