"""Deadlines, retries and TTL, held against the exact schedule engine."""

import random
import re
from datetime import UTC, datetime
from itertools import islice, pairwise
from pathlib import Path

from cronproof import Schedule

DAY = 86400

PAGE = (Path(__file__).parents[2] / "docs/chart.md").read_text()
# schedule: (starting deadline, run deadline, termination grace, retries, TTL in days)
DOCUMENTED = {
    schedule: tuple(map(int, numbers))
    for schedule, *numbers in re.findall(
        r"\| `(.+)` \|" + r" (\d+) s \|" * 3 + r" (\d) \| (\d+) days \|", PAGE
    )
}


def timing(job):
    return (
        job.spec["startingDeadlineSeconds"],
        job.job["activeDeadlineSeconds"],
        job.pod["terminationGracePeriodSeconds"],
        job.job.get("backoffLimit"),
        job.job["ttlSecondsAfterFinished"] / DAY,
    )


def test_documented_values(helm):
    assert len(DOCUMENTED) == 8
    release = helm.render_jobs({f"j{n}": {"schedule": s} for n, s in enumerate(DOCUMENTED)})
    assert {job.spec["schedule"]: timing(job) for job in release.jobs.values()} == DOCUMENTED


def test_retries_follow_the_deadline_that_is_set(helm3):
    indexed = {"completionMode": "Indexed", "completions": 9, "backoffLimitPerIndex": 1}
    jobs = helm3.render_jobs({"short": {"activeDeadlineSeconds": 15}, "indexed": indexed}).jobs
    assert timing(jobs["short"])[1:4] == (15, 30, 0)
    assert "backoffLimit" not in jobs["indexed"].job


def test_a_termination_grace_that_is_set_comes_out_of_the_run_deadline(helm3):
    jobs = helm3.render_jobs(
        {"a": {}, "b": {"schedule": "* * * * *"}}, defaults={"terminationGracePeriodSeconds": 600}
    )
    assert [timing(job)[:3] for job in jobs.jobs.values()] == [(1200, 1800, 600), (20, 20, 600)]


def test_long_derived_deadlines_do_not_delay_the_page(helm3):
    settings = {"a": {}, "b": {"activeDeadlineSeconds": DAY}, "c": {"leaveUnset": ["activeDeadlineSeconds"]}}
    jobs = helm3.render_jobs({name: {"schedule": "@monthly", **own} for name, own in settings.items()}).jobs
    graces = [job.cronjob["metadata"]["annotations"]["cronproof/grace-seconds"] for job in jobs.values()]
    assert graces == ["11100", str(3600 + DAY + 300), "7200"]


def test_any_schedule_gets_values_that_fit(helm4):
    chance = random.Random(2)
    choices = [
        ["0", "0", "0", "0", "*/7", "5/20", "0,59", "10-20/5", "58,1", "*/90", "+5", "?"],
        ["4", "4", "*", "0,23", "*/5", "9-17", "4", "22/1", "6,18"],
        ["*", "*", "31", "1,15", "1,28,31", "*/1", "1-31", "*/2", "29"],
        ["*", "*", "JAN,jul", "*/3", "mar-May"],
        ["*", "*", "sun", "1-5", "*/2"],
    ]
    cases = [
        (" ".join(map(chance.choice, choices)), chance.choice(["Etc/UTC", "Europe/Berlin"]))
        for _ in range(120)
    ]
    cases += [("0 1,3 * * *", "Europe/Berlin"), ("0 0 29 2 *", "Etc/UTC"), ("0 0 29-31 2 *", "Etc/UTC")]
    cases += [("@every 200h", "Etc/UTC"), ("@every 1.5m", "Etc/UTC"), ("@weekly", "Asia/Tokyo")]
    cases += [(" 0\t4\u00a0*  * *", "Etc/UTC")]
    release = helm4.render_jobs({f"j{n}": {"schedule": s, "timeZone": z} for n, (s, z) in enumerate(cases)})
    assert len(release.jobs) == len(cases)
    for job in release.jobs.values():
        schedule = Schedule(job.spec["schedule"], job.spec["timeZone"])
        slots = islice(schedule.after(datetime(2027, 3, 27, tzinfo=UTC)), 400)
        gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(slots)]
        starting, active, to_stop, retries, ttl_days = timing(job)
        if job.spec["schedule"].startswith("@every"):  # or no run would ever start
            starting -= min(gaps)
        assert starting > 10
        assert starting + active + to_stop <= min(gaps), job.spec["schedule"]
        assert 10 * (2**retries - 1) <= active / 2
        assert ttl_days * DAY > max(gaps), job.spec["schedule"]
