"""An incident from the first failure to the cleared page, with every part real."""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cronproof.model.cronjob import CronJob
from cronproof.model.runs import job_from, outcome, stamp
from cronproof.model.slots import job_name
from cronproof_e2e.images import busybox_image
from cronproof_e2e.waiting import wait_until
from harness import programs

ROOT = Path(__file__).resolve().parents[3]
NAME = "shop-invoices"
# Its effect is a request, which the server logs. Nothing here keeps a slot from having two.
SCRIPT = '[ "$MENDED" = yes ] || exit 65; wget -q "http://effects:8080/${CRONJOB_SLOT:-$JOB_NAME}"; sleep 3'


def deploy(namespace, minute, mended):
    """With Helm 4, whose server-side apply conflicts with anyone else who owns `suspend`."""
    image = namespace.cluster.load_image(busybox_image())
    job = {"schedule": f"{minute} * * * *", "suspend": False, "command": ["sh", "-c", SCRIPT]}
    job |= {"env": {"MENDED": mended}, "alerts": {"graceSeconds": 30}, "startingDeadlineSeconds": 3000}
    job |= {"failedJobsHistoryLimit": 1, "successfulJobsHistoryLimit": 1}
    values = {"image": {"repository": image.repository, "digest": image.digest}, "jobs": {"invoices": job}}
    chart = ROOT / "charts/cronjobs"
    namespace.helm("upgrade", "--install", "shop", chart, values=values | {"builtinJobs": False}, version=4)


def watch(namespace, serve, manager, folder):
    """Prometheus, with both exporters and both rule files."""
    kubeconfig = folder / "kubeconfig"
    kubeconfig.write_text(namespace.kubectl("config", "view", "--minify", "--flatten").stdout)
    flags = [f"--kubeconfig={kubeconfig}", f"--namespaces={namespace.name}", "--resources=cronjobs,jobs,pods"]
    flags += ["--metric-annotations-allowlist=cronjobs=[cronproof/grace-seconds,cronproof/paused-until]"]
    flags += ["--host=127.0.0.1", "--port={port}", "--telemetry-host=127.0.0.1", "--telemetry-port={spare}"]
    own = ["-m", "cronproof", "exporter", "--listen=127.0.0.1:{port}", f"--kubeconfig={kubeconfig}"]
    targets = {
        "kube-state-metrics": serve(programs.kube_state_metrics(), *flags, ready="/healthz"),
        "cronproof": serve(Path(sys.executable), *own, "-n", namespace.name, ready="/metrics"),
    }
    config = {
        "global": {"scrape_interval": "2s", "evaluation_interval": "3s"},
        "rule_files": [str(ROOT / "alerts" / name) for name in ("rules.yaml", "exporter-rules.yaml")],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [manager.address]}]}]},
        "scrape_configs": [
            # With no honor_labels, so the jobs' namespace becomes `exported_namespace`.
            {
                "job_name": job,
                "static_configs": [{"targets": [one.address], "labels": {"namespace": "monitoring"}}],
            }
            for job, one in targets.items()
        ],
    }
    (folder / "prometheus.yaml").write_text(json.dumps(config))
    flags = [f"--config.file={folder}/prometheus.yaml", f"--storage.tsdb.path={folder}/data"]
    return serve(programs.prometheus(), *flags, "--web.listen-address=127.0.0.1:{port}", ready="/-/ready")


def test_six_slots_fail_and_each_is_made_good_once(
    namespace, serve, alertmanager, cronproof, command, as_editor, tmp_path
):
    programs.kube_state_metrics()  # may take minutes, so before any clock starts
    manager, received = alertmanager
    latest = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(minutes=2)
    slots = [latest - timedelta(hours=hours) for hours in range(5, -1, -1)]
    namespace.serve("effects", busybox_image(), 8080, ["httpd", "-f", "-vv", "-p", "8080", "-h", "/tmp"])
    deploy(namespace, latest.minute, "no")
    prometheus = watch(namespace, serve, manager, tmp_path)

    def effects():
        return Counter(re.findall(r"url:/(\S+)", namespace.logs("effects")))

    def pages(status):
        return [one["labels"] for one in received if one["status"] == status]

    def wait_for(query):
        wait_until(lambda: prometheus.api("query", query=query)["result"], query, timeout=240)

    def history(*flags):
        report = cronproof("history", NAME, "--from", stamp(slots[0]), "--format=json", *flags)
        found = json.loads(report.stdout)["slots"]
        assert [slot["slot"] for slot in found] == [stamp(slot) for slot in slots]
        return found

    def status(code):
        return json.loads(cronproof("status", "--format=json", code=code).stdout)["cronjobs"][0]

    # Five hours cannot be waited for, so their Jobs are made as the controller would make them.
    past = {"lastSuccessfulTime": stamp(slots[0] - timedelta(minutes=59))}
    cronjob = CronJob(namespace.patch("CronJob", NAME, {"status": past}, subresource="status"))
    for slot in slots:
        if slot == latest:
            namespace.rewind(NAME, slots[-2])
        else:
            namespace.apply(job_from(cronjob, job_name(NAME, slot), slot=slot))
        wait_for(f'kube_job_failed{{job_name="{job_name(NAME, slot)}", condition="true"}} == 1')
    # The commands ask about the last whole second, so both exporters must have told of it by then.
    wait_for(f'kube_job_failed{{job_name="{job_name(NAME, latest)}", condition="true"}} offset 1s == 1')
    wait_for(f'cronproof_latest_run{{result="failed", cause=~".*65"}} offset 1s == {latest.timestamp()}')
    wait_until(lambda: pages("firing"), "the page", timeout=240)
    page = {
        "alertname": "CronJobOverdue",
        "namespace": namespace.name,
        "cronjob": NAME,
        "severity": "critical",
        "source": "exporter",
    }
    assert pages("firing") == [page]
    assert len(status(code=1)["owed"]) == 6
    assert [slot["state"] for slot in history()] == ["failed"] * 6
    assert [slot["state"] for slot in history("--prometheus", prometheus.url)] == ["failed"] * 6
    for exporter, cause in (("kube-state-metrics", ""), ("cronproof", " (PodFailurePolicy, exit code 65)")):
        flags = ["--prometheus", prometheus.url, f"--label=job={exporter}"]
        said = cronproof("status", flags=flags, code=1).stdout
        assert f"Job {job_name(NAME, latest)} failed{cause}" in said

    # An editor's backfill has to suspend the job, and its first slot fails. Neither set of rules lets go.
    why = ["--reason", "INC-42"]
    wait_for("cronproof:paging")
    stopped = cronproof("backfill", NAME, "--missed", *why, flags=as_editor, code=1).stdout
    assert "stops with 6 not done" in stopped
    wait_for(f"min(cronjob:seen_at:seconds) > {time.time() + 4}")
    wait_for("count(cronjob:overdue_at:seconds < time()) == 2")
    assert (pages("resolved"), status(code=1)["state"]) == ([], "overdue")
    wait_until(lambda: "exit code 65" in str(prometheus.api("alerts")["alerts"]), "the cause on the page")

    cronproof("pause", NAME, "--for=2h", "--wait", *why)
    deploy(namespace, latest.minute, "yes")
    assert namespace.get("CronJob", NAME)["spec"]["suspend"] is True

    backfill = ["backfill", NAME, "--missed", *why]
    with subprocess.Popen(command(*backfill), stdout=subprocess.DEVNULL) as interrupted:
        try:
            wait_until(lambda: len(effects()) >= 3 or interrupted.poll(), "three slots", timeout=400)
        finally:
            interrupted.kill()
    assert 3 <= len(effects()) < 6
    assert status(code=1)["owed"]
    cronproof(*backfill)
    assert "0 slots" in cronproof(*backfill).stdout
    assert "No run will start at once" in cronproof("resume", NAME, *why).stdout
    deploy(namespace, latest.minute, "yes")

    assert namespace.get("CronJob", NAME)["spec"]["suspend"] is False
    namespace.wait_for_list("Job", lambda jobs: len(jobs) <= 2 and all(map(outcome, jobs)))
    for slot in history():
        assert (slot["state"], slot["runs"][-1]["reason"]) == ("succeeded", "INC-42")
    assert (status(code=0)["state"], effects()) == ("ok", Counter(map(stamp, slots)))
    # Not merely silenced by the pause: both sets of rules see the job resumed and nothing due.
    wait_for("count(cronjob:overdue_at:seconds > time() < Inf) == 2")
    wait_until(lambda: pages("resolved"), "the page to clear")
    assert pages("firing") == pages("resolved") == [page]
