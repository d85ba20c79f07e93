"""Time `cronproof simulate` on a year of a job that runs each minute, and on a week of 1,000 jobs."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TARGET_SECONDS = 10
ZONES = ("Etc/UTC", "Europe/Berlin", "America/New_York")
# Out of 100 jobs. Most sit on a round minute, as they do in real clusters.
SCHEDULES = {
    "* * * * *": 1,
    "*/5 * * * *": 9,
    "*/15 * * * *": 20,
    "{minute} * * * *": 35,
    "{minute} {hour} * * *": 25,
    "{minute} {hour} * * 1-5": 10,
}
CRONJOB = """---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: job-{index}
  namespace: team-{team}
spec:
  schedule: "{schedule}"
  timeZone: {zone}
  concurrencyPolicy: {policy}
  startingDeadlineSeconds: {deadline}
  jobTemplate:
    spec:
      activeDeadlineSeconds: 3600
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: registry.example.com/job:1
              resources:
                requests:
                  cpu: {cpu}m
                  memory: {memory}Mi
"""


def fleet(size: int) -> str:
    pick = random.Random(0)
    shapes = [shape for shape, share in SCHEDULES.items() for _ in range(share)]
    return "".join(
        CRONJOB.format(
            index=index,
            team=index % 20,
            schedule=shapes[index * 37 % 100].format(
                minute=pick.choice([0, 0, 30, pick.randrange(60)]), hour=pick.randrange(24)
            ),
            zone=pick.choice(ZONES),
            policy=pick.choice(["Allow", "Forbid", "Replace"]),
            deadline=pick.choice([120, 300, 600]),
            cpu=pick.choice([50, 100, 250, 1000]),
            memory=pick.choice([64, 128, 512, 2048]),
        )
        for index in range(size)
    )


def measure(title: str, arguments: list[str], output: Path) -> float:
    command = [sys.executable, "-m", "cronproof", "simulate", "--from=2027-01-04", *arguments]
    began = time.perf_counter()
    process = subprocess.Popen([*command, f"--output={output}"])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode, seconds = os.waitstatus_to_exitcode(status), time.perf_counter() - began
    if process.returncode:
        sys.exit(f"{title}: exit code {process.returncode}")
    cpu, memory, size = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.stat().st_size / 2**20
    row = f"{title} | {output.suffix[1:]} | {seconds:.1f} s | {cpu:.1f} s | {memory:.0f} MiB | {size:.1f} MiB"
    print(f"| {row} |", flush=True)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "fleet.yaml").write_text(fleet(1000))
        every_minute = ["--schedule=* * * * *", "--zone=Europe/Berlin", "--policy=Forbid", "--for=365d"]
        workloads = {
            "A year of `* * * * *`": [*every_minute, "--duration=20s..80s"],
            "A week of 1,000 jobs": [str(folder / "fleet.yaml"), "--for=7d", "--duration=30s..4m"],
        }
        print("| Workload | Output | Wall time | CPU time | Peak memory | Size |\n|---|---|---|---|---|---|")
        slowest = max(
            measure(title, arguments, folder / f"output.{suffix}")
            for title, arguments in workloads.items()
            for suffix in ("txt", "json", "html")
        )
    if slowest >= TARGET_SECONDS:
        sys.exit(f"the slowest took {slowest:.1f} s, and the target is under {TARGET_SECONDS} s")


if __name__ == "__main__":
    main()
