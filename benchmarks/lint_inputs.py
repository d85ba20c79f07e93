"""Seeded CronJobs for the lint benchmark: the clean example, varied as a monorepo's jobs are."""

import hashlib
import random
import textwrap
from collections.abc import Iterator
from pathlib import Path

FAULTS = Path(__file__).parents[1] / "validator/tests/data/faults"

ZONES = """
Etc/UTC UTC Europe/Berlin Europe/London Europe/Paris Europe/Helsinki Europe/Lisbon Europe/Istanbul
America/New_York America/Chicago America/Denver America/Los_Angeles America/Toronto America/Sao_Paulo
America/Mexico_City America/Santiago Asia/Tokyo Asia/Kolkata Asia/Singapore Asia/Shanghai Asia/Dubai
Asia/Jerusalem Asia/Kathmandu Africa/Cairo Africa/Lagos Australia/Sydney Australia/Adelaide
Pacific/Auckland
"""


def schedule(rng: random.Random) -> str:
    minute, hour = rng.randrange(60), rng.randrange(4, 23)
    return rng.choice(
        (
            f"{minute} {hour} * * *",
            f"{minute} {hour} * * 1-5",
            f"{minute} {hour} * * {rng.randrange(1, 5)}",
            f"{minute} {hour} {rng.randrange(12, 22)} * *",
            f"{minute} {rng.randrange(4, 12)},{rng.randrange(12, 23)} * * *",
            f"{minute} * * * *",
            f"{minute % 15}/15 * * * *",
        )
    )


def cronjobs(count: int, *, faulty: bool = False) -> Iterator[str]:
    """Each has its own name, image, schedule, zone, deadline and variable. `faulty` drops the digest."""
    template, rng = (FAULTS / "00-clean.yaml").read_text(), random.Random(1)
    image = next(line.split()[1] for line in template.splitlines() if " image: " in line)
    for number in range(count):
        digest = "" if faulty else f"@sha256:{hashlib.sha256(str(number).encode()).hexdigest()}"
        yield (
            template.replace("nightly-report", f"job-{number}")
            .replace("namespace: jobs", f"namespace: team-{number % 200}")
            .replace(image, f"registry.example.com/team/job-{number}:1.{number % 50}.0{digest}")
            .replace("30 4 * * *", schedule(rng))
            .replace("Etc/UTC", rng.choice(ZONES.split()))
            .replace("Seconds: 600", f"Seconds: {rng.randrange(60, 900)}")
            .replace("value: info", f"value: level-{number}")
        )


def as_list(count: int) -> str:
    """As `kubectl get -o yaml` gives them, each with a finding."""
    items = (f"-{textwrap.indent(text, '  ')[1:]}" for text in cronjobs(count, faulty=True))
    return f"apiVersion: v1\nitems:\n{''.join(items)}kind: List\n"


def fixable_list(count: int) -> str:
    """Each lacks two fields that `--fix` writes."""
    lines = as_list(count).splitlines(keepends=True)
    return "".join(
        line for line in lines if "concurrencyPolicy" not in line and "failedJobsHistory" not in line
    )
