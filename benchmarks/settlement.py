"""Settle 100,000 records on a cluster, with the chart's default memory limit, deadlines and page size."""

import argparse
import re
import sys
from contextlib import closing
from datetime import datetime

from cronproof_e2e.clusters import Namespace, condition, open_cluster
from jobs.testbed.stack import CHART, DISPATCHER, PROCESSOR, deploy_stack
from jobs.testbed.world import World

MODULES = {DISPATCHER: "cronjobs.dispatcher", PROCESSOR: "cronjobs.processor"}
# The container's own counters go with it, and busybox's `time` reports four times the true figure.
WITH_PEAK = """
import atexit, resource, runpy, sys
atexit.register(lambda: print("peak", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss))
runpy.run_module(sys.argv[1], run_name="__main__")
"""


def measure(namespace: Namespace, cronjob: str) -> str:
    """Run the latest slot, and return its row of the table."""
    name = namespace.start_slot(cronjob)
    deadline = namespace.get("Job", name)["spec"]["activeDeadlineSeconds"]
    job = namespace.wait_for_job(name, timeout=deadline + 60)
    pods = namespace.pods_of(name)
    if not condition(job, "Complete") or len(pods) != 1:
        sys.exit(f"{name} did not complete at its first attempt: {job['status']}")
    start, end = (datetime.fromisoformat(job["status"][key]) for key in ("startTime", "completionTime"))
    [peak_kib] = re.findall(r"^peak (\d+)$", namespace.logs(pods[0]["metadata"]["name"]), re.MULTILINE)
    limit = pods[0]["spec"]["containers"][0]["resources"]["limits"]["memory"]
    seconds = (end - start).total_seconds()
    return f"| {cronjob} | {seconds:.0f} s | {deadline} s | {int(peak_kib) / 1024:.0f} MiB | {limit} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    records = parser.parse_args().records
    with (
        open_cluster() as cluster,
        cluster.namespace("settlement") as namespace,
        deploy_stack(namespace) as stack,
        closing(World(stack.local)) as world,
    ):
        world.add_costs(records)
        jobs = {
            cronjob: {"command": ["python", "-c", WITH_PEAK, module]} for cronjob, module in MODULES.items()
        }
        values = {**stack.values(world), "namePrefix": "", "jobs": jobs}
        values["defaults"]["suspend"] = True
        namespace.helm("install", "billing", CHART, values=values)

        print("| Job | Took | Deadline | Peak memory | Limit |\n|---|---|---|---|---|")
        for cronjob in MODULES:
            print(measure(namespace, cronjob), flush=True)
        world.assert_settled_once(range(1, records + 1))
        print(f"\nAll {records:,} records are settled once, and the meter's total equals their sum.")


if __name__ == "__main__":
    main()
