"""The chart's Deployment, in a restricted namespace and with just the chart's Role."""

from pathlib import Path

from cronproof_e2e.images import python_image
from cronproof_e2e.waiting import wait_until
from harness.monitoring import MonitoringServer

ROOT = Path(__file__).resolve().parents[3]


def test_it_follows_the_release_and_outlives_a_kill(namespace):
    sources = [ROOT / "validator/cronproof", ROOT / "alerts/cronproof_alerts"]
    image = python_image(
        "exporter", packages=["kubernetes", "prometheus-client", "tzdata", "detect-secrets"], sources=sources
    )
    loaded = namespace.cluster.load_image(image)
    pinned = {"repository": loaded.repository, "digest": loaded.digest}
    jobs = {"a": {"schedule": "@yearly", "command": ["true"], "suspend": True}}
    values = {
        "image": pinned,
        "builtinJobs": False,
        "jobs": jobs,
        "exporter": {"enabled": True, "image": pinned},
    }
    namespace.helm("install", "shop", ROOT / "charts/cronjobs", values=values)
    pod = namespace.wait_for_list("Pod", lambda pods: pods and pods[0]["metadata"]["name"])

    def resumed_at():
        namespace.wait_for_pod(pod, timeout=400)
        try:
            with namespace.forward(pod, 9877) as port:
                lines = MonitoringServer(f"127.0.0.1:{port}", 0).get("/metrics")[1].decode().splitlines()
        except OSError:
            return None
        return next(
            (line.split()[-1] for line in lines if line.startswith("cronjob:resumed_at:seconds{")), None
        )

    wait_until(lambda: resumed_at() == "+Inf", "the suspension", timeout=400)
    # A resume by Helm leaves no time in the CronJob, so only the exporter's own memory has it.
    jobs["a"]["suspend"] = False
    namespace.helm("upgrade", "shop", ROOT / "charts/cronjobs", values=values)
    resumed = wait_until(lambda: (value := resumed_at()) != "+Inf" and value, "the resume")
    saved = ["grep", "-q", str(int(float(resumed))), "/state/cronjobs.json"]
    wait_until(lambda: namespace.exec(pod, *saved, check=False).returncode == 0, "the state file", interval=3)
    namespace.kill(pod)
    namespace.wait_for("Pod", pod, lambda found: found["status"]["containerStatuses"][0]["restartCount"])
    assert wait_until(resumed_at, "the restart", timeout=400) == resumed
    namespace.wait_for("ConfigMap", "cronproof-record-shop-a")
    assert "WARNING" not in namespace.logs(pod)
