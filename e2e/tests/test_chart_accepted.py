"""A real cluster takes what the chart renders, down to the Pods, under Pod Security `restricted`."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from cronproof import CronproofError
from cronproof_e2e.clusters import condition
from cronproof_e2e.images import busybox_image

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts/cronjobs"
FILES = sorted(CHART.glob("values-*.yaml")) + sorted(ROOT.glob("examples/values/*.yaml"))


def one_job(namespace, name, **settings):
    image = namespace.cluster.load_image(busybox_image())
    return {
        "image": {"repository": image.repository, "digest": image.digest},
        "builtinJobs": False,
        "jobs": {name: {"schedule": "@yearly", **settings}},
    }


def test_every_environment_and_example_is_accepted_down_to_its_pods(namespace):
    # The example images do not exist, so no node should go looking for them.
    no_pull = {"defaults": {"imagePullPolicy": "Never"}}
    for number, path in enumerate(FILES):
        version = 3 + number % 2
        done = namespace.helm("install", f"r{number}", CHART, "-f", path, values=no_pull, version=version)
        assert done.stderr == ""  # where unknown fields and Pod Security warnings go

    cronjobs = [cronjob["metadata"]["name"] for cronjob in namespace.list("CronJob")]
    assert len(cronjobs) == 12
    for name in cronjobs:
        template = namespace.get("CronJob", name)["spec"]["jobTemplate"]
        template["metadata"]["name"] = name
        namespace.apply({"apiVersion": "batch/v1", "kind": "Job", **template})

    def all_admitted(pods):
        return {pod["metadata"]["labels"]["cronproof/cronjob"] for pod in pods} == set(cronjobs)

    namespace.wait_for_list("Pod", all_admitted)


@pytest.mark.parametrize("version", [3, 4])
def test_an_upgrade_from_the_first_chart_deletes_no_billing_job_in_silence(namespace, version):
    values = one_job(namespace, "own", command=["true"]) | {"defaults": {"suspend": True}}
    namespace.helm("install", "rel", CHART, "--set=builtinJobs=true", values=values, version=version)
    as_first_released = {"metadata": {"labels": {"helm.sh/chart": "cronjobs-0.1.0"}}}
    namespace.patch("CronJob", "rel-cost-settlement-processor", as_first_released)

    with pytest.raises(CronproofError, match="would delete the CronJob rel-cost-settlement-processor"):
        namespace.helm("upgrade", "rel", CHART, values=values, version=version)
    assert len(namespace.list("CronJob")) == 4

    meant = "--set=jobs.cost-settlement-processor.enabled=false"
    namespace.helm("upgrade", "rel", CHART, meant, values=values, version=version)
    assert [each["metadata"]["name"] for each in namespace.list("CronJob")] == ["rel-own"]


def test_a_job_that_uses_everything_runs(namespace):
    script = """\
set -eu
[ "$(cat /work/prepared)" = 1000000 ]
[ -s /var/run/secrets/kubernetes.io/serviceaccount/token ]
grep -q '^[^ ]* / [^ ]* ro,' /proc/mounts
echo "$CRONJOB_NAME $JOB_NAME $CRONJOB_TIME_ZONE $JOB_COMPLETION_INDEX $URL pid=$$"
"""
    values = one_job(
        namespace,
        "a-name-that-is-far-too-long-for-a-cronjob-and-so-is-cut",
        schedule="@daily",
        timeZone="Asia/Tokyo",
        suspend=True,
        command=["sh", "/etc/cronjob/run.sh"],
        files={"run.sh": script},
        config={"LIMIT": 1_000_000},
        env={"URL": "db://$(USER_NAME)/$(LIMIT)", "USER_NAME": "app"},
        writablePaths={"/work": "1Mi"},
        completionMode="Indexed",
        completions=1,
        rbacRules=[{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}],
        networkPolicy={"enabled": True},
        initContainers=[
            {"name": "prepare", "inherit": True, "command": ["sh", "-c", "echo $LIMIT >/work/prepared"]}
        ],
        sidecars=[{"name": "proxy", "command": ["sh", "-c", "trap 'exit 78' TERM; sleep 600 & wait"]}],
    )
    assert namespace.helm("install", "rel", CHART, values=values).stderr == ""
    (name,) = (cronjob["metadata"]["name"] for cronjob in namespace.list("CronJob"))

    job = namespace.start_slot(name)

    assert condition(namespace.wait_for_job(job), "Complete")
    (pod,) = namespace.pods_of(job)
    assert f"{name} {job} Asia/Tokyo 0 db://app/1000000 pid=1\n" in namespace.logs(pod["metadata"]["name"])
    account = f"--as=system:serviceaccount:{namespace.name}:{name}"
    assert namespace.kubectl("auth", "can-i", "list", "pods", account).stdout == "yes\n"


@pytest.mark.parametrize("version", [3, 4])
def test_the_commands_in_the_notes_work_and_an_upgrade_does_not_resume(namespace, version):
    values = one_job(namespace, "a", command=["sh", "-c", "echo hello $CRONJOB_SLOT"])
    notes = namespace.helm("install", "rel", CHART, values=values, version=version).stdout
    get, logs = map(shlex.split, re.findall(r"^  kubectl -n \S+ (.*)", notes, re.MULTILINE))
    lines = re.findall(r"^  (cronproof .*)", notes.replace("--context CONTEXT", ""), re.MULTILINE)
    preflight, history, trigger, backfill, pause, resume = map(shlex.split, lines)

    def run(words):
        command = [sys.executable, "-m", *words, *namespace.cluster.flags]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr

    for words in (preflight, trigger, history, backfill, pause):
        run(words)
    namespace.helm("upgrade", "rel", CHART, "--set=jobs.a.backoffLimit=0", values=values, version=version)

    spec = namespace.get("CronJob", "rel-a")["spec"]
    assert (spec["suspend"], spec["jobTemplate"]["spec"]["backoffLimit"]) == (True, 0)
    assert "hello" in namespace.kubectl(*logs).stdout
    listed = re.findall(r"^(\w+)[./]", namespace.kubectl(*get).stdout, re.MULTILINE)
    assert listed == ["cronjob", "job", "pod"]

    run(resume)
    assert not namespace.get("CronJob", "rel-a")["spec"]["suspend"]
