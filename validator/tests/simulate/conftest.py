import json
from datetime import datetime

import pytest

from cronproof.cli import main

START = "2027-01-04T00:00:00Z"  # a Monday


class Result(dict):
    """The JSON output, with views of it in minutes since the window's start."""

    def minutes(self, time):
        since = time and datetime.fromisoformat(time) - datetime.fromisoformat(self["window"]["from"])
        return time and since.total_seconds() / 60

    @property
    def rows(self):
        return [
            (*(self.minutes(run[key]) for key in ("slot", "start", "end")), run["outcome"])
            for run in self["runs"]
        ]

    @property
    def overdue(self):
        return [tuple(map(self.minutes, span.values())) for span in self["cronjobs"][0]["overdue"]]

    def reason(self, index):
        return self["runs"][index]["reason"]


@pytest.fixture
def simulate(capsys):
    def simulate(*arguments, code=0):
        assert main(["simulate", f"--from={START}", "--format=json", *map(str, arguments)]) == code
        return Result(json.loads(capsys.readouterr().out))

    return simulate


@pytest.fixture(scope="session")
def cronjob():
    def cronjob(name="report", schedule="0 * * * *", *, spec=(), job=(), pod=(), requests=(), annotations=()):
        container = {"name": "main", "image": "job", "resources": {"requests": dict(requests)}}
        template = {"spec": {"restartPolicy": "Never", "containers": [container], **dict(pod)}}
        return {
            "apiVersion": "batch/v1",
            "kind": "CronJob",
            "metadata": {"name": name, "annotations": dict(annotations)},
            "spec": {
                "schedule": schedule,
                "timeZone": "Etc/UTC",
                "jobTemplate": {"spec": {"template": template, **dict(job)}},
                **dict(spec),
            },
        }

    return cronjob


@pytest.fixture
def saved(tmp_path):
    def saved(*manifests):
        path = tmp_path / "cronjobs.yaml"
        path.write_text("\n---\n".join(map(json.dumps, manifests)))
        return path

    return saved
