"""What `history` learns from a real Prometheus, of an hourly job whose Jobs are all gone."""

import time

from cronproof_alerts.sources import remembered
from cronproof_alerts.sources.metrics import MetricsSource
from cronproof_alerts.sources.prometheus import Prometheus
from cronproof_e2e.commands import run
from harness.monitoring import run_prometheus
from harness.programs import promtool


def test_results_and_skipped_slots(tmp_path):
    """Slot 0 succeeds, 1 fails, 2 passes in a suspension, 3 passes while nothing is scraped, and 4 starts."""
    slots = [(int(time.time()) // 3600 - 6 + hour) * 3600 for hour in range(6)]
    lines = []
    for now in range(slots[0] + 30, slots[5], 60):
        hour = (now - slots[0]) // 3600
        job = f'namespace="ns",job_name="a-{slots[hour] // 60}"'
        series = {
            'kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="a"}': slots[
                1 if hour == 2 else hour
            ],
            'kube_cronjob_spec_suspend{namespace="ns",cronjob="a"}': int(hour == 2),
        }
        if hour < 2:
            series[f'kube_job_owner{{{job},owner_kind="CronJob",owner_name="a"}}'] = 1
            series[f"kube_job_status_start_time{{{job}}}"] = slots[hour]
        if hour == 0:
            series[f"kube_job_status_completion_time{{{job}}}"] = slots[0] + 20
        if hour == 1:
            series[f'kube_job_failed{{{job},condition="true"}}'] = 1
            series[f'kube_job_status_failed{{{job},reason="DeadlineExceeded"}}'] = 1
        lines += [f"{name} {value} {now}\n" for name, value in series.items() if hour != 3]
    (tmp_path / "samples").write_text("".join([*lines, "# EOF\n"]))
    run(promtool(), "tsdb", "create-blocks-from", "openmetrics", tmp_path / "samples", tmp_path / "data")
    with run_prometheus(tmp_path) as server:
        source = MetricsSource(Prometheus(server.url), {"namespace": "ns"}, has_own_grace=False)
        runs = sorted((one.slot, one.result, one.why) for one in remembered.runs(source, "a", slots[0]))
        unstarted = remembered.unstarted(source, "a", slots)
    assert runs == [(slots[0], "succeeded", ""), (slots[1], "failed", "DeadlineExceeded")]
    assert unstarted == {slots[2]: "the CronJob was suspended"}
