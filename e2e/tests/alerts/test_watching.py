"""The rules, `cronproof status`, the dashboard and the runbooks, on a real Prometheus, exporter and cluster.

One test, so that under pytest-xdist there is one Prometheus and one wait for a slot.
"""

import json
import os
import re
import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import yaml

from cronproof_e2e.commands import run
from cronproof_e2e.images import busybox_image
from cronproof_e2e.programs import conda_program
from cronproof_e2e.programs.kubectl import kubectl
from cronproof_e2e.waiting import wait_until
from harness.monitoring import run_kube_state_metrics, run_prometheus, run_pushgateway
from harness.programs import kube_state_metrics, promtool

ROOT = Path(__file__).resolve().parents[3]
CHART = ROOT / "charts/cronjobs"
# Its ConfigMap `switch` makes it fail or succeed.
SWITCHED = {
    "command": ["sh", "-c", "echo working; exit $CODE"],
    "envFrom": [{"configMapRef": {"name": "switch"}}],
}


class Watched:
    """Two releases: `new` has alerts of its own, and `old` is left to the cluster-wide file."""

    def __init__(self, namespace, folder, stack):
        self.namespace, self.started = namespace, time.time()
        image = namespace.cluster.load_image(busybox_image())
        self.common = {
            "image": {"repository": image.repository, "digest": image.digest},
            "builtinJobs": False,
        }
        # The exporter and the runbooks take the current context.
        self.kubeconfig = folder / "kubeconfig"
        self.kubeconfig.write_text(namespace.kubectl("config", "view", "--minify", "--flatten").stdout)
        self.set_exit_code(0)
        rules = [ROOT / "alerts/rules.yaml", self.install_new(folder)]
        self.exporter = stack.enter_context(run_kube_state_metrics(self.kubeconfig, namespace.name))
        self.gateway = stack.enter_context(run_pushgateway())
        targets = {"kube-state-metrics": self.exporter.address, "pushgateway": self.gateway.address}
        self.start_prometheus = lambda: run_prometheus(folder, rules, targets)

    def set_exit_code(self, code):
        metadata = {"name": "switch"}
        self.namespace.apply(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"CODE": str(code)}}
        )

    def install_new(self, folder):
        defaults = {"schedule": "* * * * *", "backoffLimit": 0, "activeDeadlineSeconds": 300}
        defaults |= {"startingDeadlineSeconds": 60, "suspend": True}
        alerts = {"graceSeconds": 3, "severity": "page", "labels": {"team": "billing"}}
        jobs = {"breaks": SWITCHED | {"alerts": alerts}, "healthy": {"command": ["true"]}}
        values = self.common | {"defaults": defaults, "jobs": jobs, "alerts": {"enabled": True}}
        notes = self.namespace.helm("install", "new", CHART, values=values).stdout
        has_crd = self.namespace.kubectl("get", "prometheusrules", check=False).returncode == 0
        assert ("no PrometheusRule CRD" in notes) != has_crd
        rendered = self.namespace.helm(
            "template", "new", CHART, "-s", "templates/prometheusrule.yaml", values=values
        )
        (folder / "new.json").write_text(json.dumps(yaml.safe_load(rendered.stdout)["spec"]))
        return folder / "new.json"

    def install_old(self, jobs):
        """Daily jobs whose slot was two hours ago. The controller starts it now."""
        slot = datetime.now(UTC) - timedelta(hours=2)
        defaults = {"schedule": f"{slot.minute} {slot.hour} * * *", "startingDeadlineSeconds": 36000}
        defaults |= {"backoffLimit": 0, "alerts": {"graceSeconds": 3600}}
        values = self.common | {"defaults": defaults, "jobs": jobs, "alerts": {"enabled": False}}
        self.namespace.helm("install", "old", CHART, values=values)
        yesterday = (slot - timedelta(days=1)).strftime("%Y-%m-%dT%H:%M")
        status = {"lastScheduleTime": f"{yesterday}:00Z", "lastSuccessfulTime": f"{yesterday}:30Z"}
        for name in jobs:
            self.namespace.patch("CronJob", f"old-{name}", {"status": status}, subresource="status")

    def suspend(self, name, is_suspended):
        self.namespace.patch("CronJob", name, {"spec": {"suspend": is_suspended}})

    def wait_for_success(self, name):
        def has_succeeded(cronjob):
            success = cronjob["status"].get("lastSuccessfulTime", "")
            return success >= cronjob["metadata"]["creationTimestamp"]

        self.namespace.wait_for("CronJob", name, has_succeeded, timeout=240)

    def series(self, query):
        return [sample["metric"] for sample in self.prometheus.api("query", query=query)["result"]]

    def wait_for_series(self, query):
        return wait_until(lambda: self.series(query), query, timeout=240, interval=1)

    def wait_for_pages(self, *names):
        def paging():
            return sorted(labels["cronjob"] for labels in self.series('ALERTS{alertname="CronJobOverdue"}'))

        wait_until(lambda: paging() == sorted(names), f"pages for just {names}", timeout=240, interval=1)

    def statuses(self, *names):
        """The exit code and the jobs by name, from Prometheus and from the cluster."""
        for source in (["--prometheus", self.prometheus.url], self.namespace.cluster.flags):
            command = ["status", *names, *source, "-n", self.namespace.name, "--format", "json"]
            done = run(sys.executable, "-m", "cronproof", *command, check=False)
            assert done.stderr == ""
            yield done.returncode, {job["name"]: job for job in json.loads(done.stdout)["cronjobs"]}


def push_counts(watched):
    """By the reference jobs' own code."""
    environment = {"PUSHGATEWAY_URL": watched.gateway.url, "PYTHONPATH": str(ROOT / "e2e/jobs")}
    environment |= {"CRONJOB_NAME": "old-healthy", "POD_NAMESPACE": watched.namespace.name}
    code = "from cronjobs import report; report.PUSH_TIMEOUT_SECONDS = 60; report.push_counts('', 40, 2)"
    run(sys.executable, "-c", code, env=environment)


def check_warnings(watched):
    for alert in (
        'alertname="CronJobOOMKilled", cronjob="old-oom"',
        'alertname="CronJobCannotStart", cronjob="old-no-image", reason="ImagePull"',
        'alertname="CronJobCannotStart", cronjob="old-no-node", reason="Unschedulable"',
        'alertname="CronJobCannotStart", cronjob="old-no-pod", reason="NoPod"',
        'alertname="CronJobItemsRejected", cronjob="old-healthy"',
    ):
        watched.wait_for_series(f"ALERTS{{{alert}}}")
    (job,) = watched.namespace.list("Job", "cronproof/cronjob=old-hangs")
    watched.namespace.evict(
        watched.namespace.wait_for_running_pod(job["metadata"]["name"])["metadata"]["name"]
    )
    watched.wait_for_series('ALERTS{alertname="CronJobEvicted", cronjob="old-hangs"}')


def check_dashboard(watched):
    dashboard = json.loads((ROOT / "alerts/dashboard.json").read_text())
    for panel in dashboard["panels"]:
        for target in panel["targets"]:
            query = target["expr"].replace("$namespace", watched.namespace.name).replace("$cronjob", ".+")
            watched.wait_for_series(query)
            assert watched.prometheus.api(
                "query_range", query=query, start=watched.started, end=time.time(), step=5
            )
    for variable in dashboard["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
        assert watched.prometheus.api(
            f"label/{label}/values", **{"match[]": selector.replace("$namespace", ".+")}
        )


def add_a_job_that_never_ends(namespace, cronjob, name):
    """It is the oldest unfinished one, and not the newest."""
    draft = namespace.kubectl(
        "create", "job", name, f"--from=cronjob/{cronjob}", "--dry-run=client", "-o=json"
    )
    job = json.loads(draft.stdout)
    job["spec"]["suspend"] = True
    namespace.apply(job)
    wait_until(lambda: not namespace.get("CronJob", cronjob)["status"].get("active"), "older runs to end")
    job["metadata"]["name"] += "-too"  # it sorts later, if it is made in the same second
    namespace.apply(job)


def run_runbooks(watched, cronjob):
    """Every command, in the page's order, except that the stuck Job is deleted before the job is mended."""
    add_a_job_that_never_ends(watched.namespace, cronjob, "stuck")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/runbooks.md").read_text(), re.S)
    blocks.sort(key=lambda block: ("--reason" in block, "delete job" in block))
    first_change = ["--reason" in block for block in blocks].index(True)
    blocks.insert(first_change, 'kubectl -n "$NAMESPACE" delete job stuck-too\n')
    programs = [kubectl(), conda_program("helm"), promtool(), Path(sys.executable)]
    environment = os.environ | {
        "PATH": os.pathsep.join([*(str(program.parent) for program in programs), os.environ["PATH"]]),
        "KUBECONFIG": str(watched.kubeconfig),
        "CONTEXT": watched.namespace.cluster.context,
        "NAMESPACE": watched.namespace.name,
        "CRONJOB": cronjob,
        "PROMETHEUS": watched.prometheus.url,
    }
    # `status` exits 1 for an overdue job.
    script = re.sub(r"(?m)^cronproof status.*", r"\g<0> || [ $? = 1 ]", "".join(blocks))
    output = run("bash", "-euo", "pipefail", "-c", script, env=environment).stdout
    assert re.search(rf"--- {cronjob}-\d+-\w+/job\nworking", output)
    assert 'job.batch "stuck" deleted' in output


@pytest.fixture
def watched(namespace, tmp_path):
    kube_state_metrics()  # may take minutes, so before any clock starts
    with ExitStack() as stack:
        yield Watched(namespace, tmp_path, stack)


@pytest.mark.needs("enforces_limits")
def test_a_broken_job_pages_until_it_succeeds(watched):
    troubled = {
        "oom": {
            "command": ["tail", "/dev/zero"],
            "resources": {"requests": {"memory": "16Mi"}, "limits": {"memory": "32Mi"}},
        },
        "no-image": {"image": {"digest": "sha256:" + "0" * 64}, "imagePullPolicy": "Never"},
        "no-node": {"command": ["true"], "nodeSelector": {"pool": "none"}},
        "no-pod": {"command": ["true"], "serviceAccountName": "absent"},
        "hangs": {"command": ["sh", "-c", "trap '' TERM; sleep 900"], "terminationGracePeriodSeconds": 20},
    }
    paging = [f"old-{name}" for name in troubled]
    watched.namespace.kubectl("create", "job", "before", "--from=cronjob/new-breaks")
    watched.wait_for_success("new-breaks")
    watched.set_exit_code(3)
    watched.suspend("new-breaks", False)
    watched.suspend("new-healthy", False)
    by_slot = SWITCHED | {"annotations": {"cronproof/reads-slot": "true"}}
    watched.install_old({"healthy": {"command": ["true"]}, "breaks": by_slot, **troubled})
    watched.wait_for_success("old-healthy")
    push_counts(watched)

    with watched.start_prometheus() as watched.prometheus:
        check_warnings(watched)
        watched.wait_for_pages("new-breaks", "old-breaks", *paging)
        (page,) = watched.series('ALERTS{alertname="CronJobOverdue", cronjob="new-breaks"}')
        assert (page["alertstate"], page["severity"], page["team"]) == ("firing", "page", "billing")
        watched.wait_for_series('cronjob:consecutive_failures:count{cronjob="new-breaks"}')
        watched.wait_for_series('cronjob:consecutive_failures:count{cronjob="old-breaks"}')
        for code, jobs in watched.statuses():
            assert code == 1
            assert {name for name in jobs if jobs[name]["state"] == "overdue"} == {
                "new-breaks",
                "old-breaks",
                *paging,
            }
            assert jobs["old-healthy"]["state"] == "ok"
            assert re.search(
                r"Job new-breaks-\d+ failed \(BackoffLimitExceeded", jobs["new-breaks"]["reason"]
            )
            for name, cause in {
                "oom": "OOMKilled",
                "no-image": "ErrImageNeverPull",
                "no-node": "Unschedulable",
            }.items():
                assert cause in jobs[f"old-{name}"]["reason"]
        check_dashboard(watched)
        due = 'max(cronjob:due_at:seconds{cronjob="old-breaks"})'
        remembered = watched.prometheus.api("query", query=due)["result"][0]["value"][1]

    # The exporter no longer shows the slot that was missed, so only the rules' memory has it.
    watched.namespace.rewind("old-breaks", datetime.now(UTC))
    with watched.start_prometheus() as watched.prometheus:
        watched.wait_for_series(
            f'cronproof:last_slot{{cronjob="old-breaks"}} > {remembered} and on () {due} == {remembered}'
        )

        watched.set_exit_code(0)
        run_runbooks(watched, "old-breaks")
        # Three seconds are too few for a run, so the next slot would page again.
        watched.namespace.patch("CronJob", "new-breaks", {"spec": {"schedule": "@yearly"}})
        watched.namespace.kubectl("create", "job", "after", "--from=cronjob/new-breaks")
        watched.wait_for_success("new-healthy")
        watched.wait_for_pages(*paging)
        for code, jobs in watched.statuses("new-breaks", "old-breaks", "old-healthy"):
            assert (code, {job["state"] for job in jobs.values()}) == (0, {"ok"})

        ever = watched.series('count_over_time(ALERTS{alertname="CronJobOverdue"}[1h])')
        assert sorted(labels["cronjob"] for labels in ever) == sorted(["new-breaks", "old-breaks", *paging])
        rules = [rule for group in watched.prometheus.api("rules")["groups"] for rule in group["rules"]]
        assert [rule for rule in rules if rule["health"] != "ok"] == []
