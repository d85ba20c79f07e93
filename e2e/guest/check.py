"""Runs in the guest: a cluster with a Job, an OOM kill and a drill on it, which must leave nothing behind."""

import sys
import time
from pathlib import Path

from cronproof_e2e.clusters import Namespace, condition, pod_spec
from cronproof_e2e.clusters.local import cgroups, host
from cronproof_e2e.clusters.local.cluster import LocalCluster
from cronproof_e2e.clusters.objects import container_status
from cronproof_e2e.drill import open_drills
from cronproof_e2e.images import busybox_image
from cronproof_e2e.programs import cache_dir

EXPECTED = {
    "root": host.Mode(False, "v2"),
    "root-systemd": host.Mode(False, "scope"),
    "rootless-systemd": host.Mode(True, "scope"),
    "rootless": host.Mode(True, "none"),
}
STARTED = time.monotonic()


def expect(what: str, found: object, wanted: object) -> None:
    print(f"{time.monotonic() - STARTED:5.0f} s  {what}: {found}")
    if found != wanted:
        sys.exit(f"expected {wanted}")


def run_pods(namespace: Namespace, has_limits: bool) -> None:
    image = namespace.cluster.load_image(busybox_image()).reference
    template = {"spec": pod_spec(image, ["sh", "-c", "echo kept >/tmp/file; cat /tmp/file"])}
    namespace.apply(
        {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "job"}, "spec": {"template": template}}
    )
    expect("the Job is complete", bool(condition(namespace.wait_for_job("job"), "Complete")), True)
    expect("its log", namespace.logs(namespace.pods_of("job")[-1]["metadata"]["name"]).strip(), "kept")
    expect("limits are enforced", namespace.cluster.enforces_limits, has_limits)
    if has_limits:
        script = "cat /sys/fs/cgroup/memory.max; exec dd if=/dev/zero of=/dev/null bs=200M count=1"
        namespace.run_pod("greedy", image, ["sh", "-c", script], resources={"limits": {"memory": "64Mi"}})
        expect("a Pod over its limit exits with", namespace.wait_for_exit("greedy"), 137)
        expect("its memory.max", int(namespace.logs("greedy")), 64 << 20)
        expect(
            "the reason",
            container_status(namespace.get("Pod", "greedy"))["state"]["terminated"]["reason"],
            "OOMKilled",
        )


def run_drills(cluster: LocalCluster) -> None:
    with open_drills(Path(__file__).with_name("drill.yaml"), cluster, parallel=1) as drills:
        report = drills.run("sigkill,midnight,stall", seed=1, at=2)
    print(*(result.summary for result in (report.undisturbed, *report.results)), sep="\n")
    expect("the verdicts", [result.verdict for result in report.results], ["pass", "fail", "pass"])
    expect("trials needed the kubelet", any("Every trial went" in note for note in report.notes), False)


def processes() -> set[str]:
    """Kernel threads have no command line."""
    files = Path("/proc").glob("[0-9]*/cmdline")
    return {f"{file.parent.name} {line}" for file in files if (line := _read(file))}


def _read(file: Path) -> str:
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""


def main(case: str) -> None:
    expect("only cgroup v2", (cgroups.is_v2(), cgroups.v1_hierarchies()), (True, []))
    expect("mode", host.mode(), EXPECTED[case])
    before, mounts = processes(), Path("/proc/self/mounts").read_text()
    cluster = LocalCluster.start()
    try:
        expect(
            "the node is ready",
            [bool(condition(n, "Ready")) for n in cluster.api.items("/api/v1/nodes")],
            [True],
        )
        with cluster.namespace() as namespace:
            run_pods(namespace, EXPECTED[case].has_cgroups)
        run_drills(cluster)
    except BaseException:
        for name in ("containerd", "kubelet"):
            print(_read(cluster.folder / f"log/{name}.log")[-4000:])
        raise
    finally:
        cluster.stop()
    expect("processes left", processes() - before, set())
    expect("cgroups left", list(cgroups.ROOT.glob("**/cronproof-*")), [])
    expect("folders left", list(cache_dir().glob("clusters/*")), [])
    expect("the mounts are unchanged", Path("/proc/self/mounts").read_text() == mounts, True)
    print(f"PASSED {case}")


if __name__ == "__main__":
    main(sys.argv[1])
