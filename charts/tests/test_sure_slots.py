"""The pages that a release gets from its schedules, where kube-state-metrics is wrong about the next slot."""

import json
import random
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

from alert_source.overdue_cases import PlayedCronJob, minutes, notation, slot_after
from cronproof import Schedule
from cronproof.schedule.zones import load_zone
from cronproof_e2e.commands import run
from harness.programs import promtool

FIELDS = [
    ["0", "0", "30", "*/7", "5/20", "0,59", "*"],
    ["4", "2", "0", "1", "23", "*", "0,23", "*/5", "9-17", "2,3", "6,18", "21"],
    ["*", "*", "*", "31", "1,15", "28,29", "1-31", "*/2", "29", "25-31"],
    ["*", "*", "*", "JAN,jul", "*/3", "mar-May", "2,10"],
    ["*", "*", "sun", "1-5", "*/2", "5,6"],
]
ZONES = [
    *("Etc/UTC", "Etc/UTC", "Europe/Berlin", "Europe/London", "Africa/Cairo", "Africa/Casablanca"),
    *("America/New_York", "America/Santiago", "America/Havana", "America/Nuuk", "Pacific/Easter"),
    *("Pacific/Chatham", "Australia/Lord_Howe", "Antarctica/Troll"),
]


def rules_of(helm, cases, **defaults):
    jobs = {name: {"schedule": schedule, "timeZone": zone} for name, (schedule, zone) in cases.items()}
    release = helm.render_jobs(jobs, alerts={"enabled": True}, defaults=defaults)
    return release.all("PrometheusRule")[0]["spec"]["groups"][0]["rules"]


def assert_passes(folder, rules, step, series, checks):
    group = {"name": "release", "rules": rules}
    (folder / "rules.json").write_text(json.dumps({"groups": [group]}))
    test = {"interval": step, "input_series": series, "promql_expr_test": checks}
    document = {"rule_files": ["rules.json"], "evaluation_interval": step, "tests": [test]}
    (folder / "test.json").write_text(json.dumps(document))
    done = run(promtool(), "test", "rules", folder / "test.json", check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def longest_gaps(helm, cases):
    rules = rules_of(helm, {f"j{n}": case for n, case in enumerate(cases)})
    (expr,) = [rule["expr"] for rule in rules if rule.get("record") == "cronproof:longest_gap"]
    terms = re.findall(r'(\d+) \* group[^{]+\{timezone="(.+?)", schedule=~(".+?")', expr)
    return {
        (schedule, zone): int(gap)
        for gap, zone, schedules in terms
        for schedule in json.loads(schedules).replace("\\", "").split("|")
    }


def test_no_gap_is_longer_than_its_bound(helm4):
    chance = random.Random(22)
    cases = [(" ".join(map(chance.choice, FIELDS)), chance.choice(ZONES)) for _ in range(100)]
    cases += [(f"10 {hour} * * *", zone) for hour in (0, 1, 2, 4, 21, 23) for zone in ZONES]
    cases += [("0 0 29 2 *", "Etc/UTC"), ("30 2 28 3 *", "Europe/Berlin")]
    bounds = longest_gaps(helm4, cases)
    assert {schedule[-8:] for schedule, _ in set(cases) - set(bounds)} <= {" * * * *"}
    for (expression, zone), bound in bounds.items():
        schedule, start = Schedule(expression, zone), datetime(2027, 1, 1, tzinfo=UTC)
        slots = list(islice(schedule.after(start), 60))
        gaps = [later - earlier for earlier, later in pairwise(slots)]
        for change in load_zone(zone).transitions(
            int(start.timestamp()), int(start.timestamp()) + 366 * 86400
        ):
            for hours in range(-26, 3):
                time = datetime.fromtimestamp(change.instant + hours * 3600 - 1, UTC)
                earlier, later = islice(schedule.after(time), 2)
                gaps += [earlier - time, later - earlier]
        assert max(gaps) <= timedelta(seconds=bound), (expression, zone)


def test_the_bounds_are_close(helm3):
    hours = {
        ("0 9,17 * * *", "Etc/UTC"): 16,
        ("0 9,17 * * 1-5", "Europe/Berlin"): 65,
        ("0 0 1 * 1", "Etc/UTC"): 7 * 24,
        ("0 0 31 * *", "Etc/UTC"): 61 * 24,
        ("30 2 * * *", "Europe/Berlin"): 49,
    }
    assert longest_gaps(helm3, hours) == {case: 3600 * count for case, count in hours.items()}


def test_the_slots_in_utc_are_the_last_of_their_hours(helm3, tmp_path):
    chance = random.Random(22)
    schedules = sorted({" ".join(map(chance.choice, FIELDS)) for _ in range(30)})
    rules = rules_of(helm3, {f"j{n}": (schedule, "UTC") for n, schedule in enumerate(schedules)})
    checks = []
    for rule in (rule for rule in rules if rule.get("record") == "cronproof:utc_slot"):
        schedule = rule["labels"]["schedule"]
        times = [chance.randrange(60, 3 * 365 * 1440) for _ in range(6)]
        for now in times + [slot_after(schedule, "UTC", time) + chance.randrange(90) for time in times]:
            slot, last = now - 60, 0
            while (slot := slot_after(schedule, "UTC", slot)) <= now:
                last = slot if slot_after(schedule, "UTC", slot) // 60 > slot // 60 else last
            expr = rule["expr"].replace("time()", str(now * 60))
            checks.append({"expr": expr, "exp_samples": [{"labels": "{}", "value": last * 60}]})
    assert sum(check["exp_samples"][0]["value"] > 0 for check in checks) > 50
    assert_passes(tmp_path, [], "1m", [], checks)


# A Saturday, in minutes. Berlin's clocks skip 02:00 the next night.
START = int(datetime(2027, 3, 27, tzinfo=UTC).timestamp()) // 60
END = minutes("2d 05:00")
STEP = 30  # minutes between scrapes and between evaluations: two days of shorter ones take too long
UNEVEN, ZONED = ("0 2,5,20 * * *", "Etc/UTC"), ("0 4,9,20 * * *", "Europe/Berlin")
BY_HAND = {"03:10": "manual success"}
PAUSE = {"04:10": {"suspend": True}, "18:10": {"suspend": False}}
# The chart's schedule and zone, what happens, and the first page if no Job starts after 01:40.
INCIDENTS = {
    "by-hand": (UNEVEN, BY_HAND, "06:30"),
    "by-hand-zoned": (ZONED, BY_HAND, "16:30"),
    "edited": (UNEVEN, {"00:00": {"schedule": "0 22 * * *"}, "03:10": {"schedule": UNEVEN[0]}}, "06:30"),
    "edited-zoned": (ZONED, {"00:00": {"schedule": "0 22 * * *"}, "04:10": {"schedule": ZONED[0]}}, "17:30"),
    "both-days": (("0 6 13 * 6", "Etc/UTC"), {}, "07:30"),
    "both-days-zoned": (("0 6,18 13 * 0-6", "Europe/Berlin"), {}, "14:30"),
    "skipped": (("30 2 * * *", "Europe/Berlin"), {}, "2d 04:00"),
    "paused": (ZONED, BY_HAND | PAUSE, "20:00"),
    "slowed-outside-helm": (UNEVEN, {"01:10": {"schedule": "0 2 * * 3"}}, None),
}


def reported_slot(name, last, true):
    """kube-state-metrics 2.19 needs both day fields to match, and counts a time that is skipped."""
    if "both-days" in name:
        return true + 30 * 86400
    return 60 * (last + 1440) if "skipped" in name and last == START + 90 else true


def scraped(name, schedule, zone, events):
    job = PlayedCronJob({"schedule": schedule, "zone": zone, "deadline": 5})
    job.create(START)
    events = {minutes(time): event for time, event in events.items()}
    series = defaultdict(lambda: [None] * (END // STEP + 1))
    for now in range(END + 1):
        if now in events:
            job.apply(events[now], START + now)
        job.reconcile(START + now)
        for selector, value in job.samples(name) if now % STEP == 0 else ():
            is_next = "next_schedule_time" in selector
            series[selector][now // STEP] = reported_slot(name, job.last_slot, value) if is_next else value
    return [{"series": selector, "values": notation(values)} for selector, values in series.items()]


def test_a_job_that_never_starts_pages_and_its_healthy_twin_does_not(helm3, tmp_path):
    cases, series, pages = {}, [], []
    for name, (case, events, page) in INCIDENTS.items():
        cases |= {name: case, f"{name}-healthy": case}
        series += scraped(f"rel-{name}", *case, events | {"01:40": {"runs": "never start"}})
        series += scraped(f"rel-{name}-healthy", *case, events)
        if page:
            labels = f'{{alertname="CronJobOverdue",cronjob="rel-{name}"}}'
            pages.append({"labels": labels, "value": (END - minutes(page)) // STEP + 1})
    rules = rules_of(helm3, cases, alerts={"graceSeconds": 3600})
    for rule in rules:  # promtool's clock starts in 1970
        rule["expr"] = re.sub(r"time\(\)|timestamp\([^()]+\)", rf"(\g<0> + {START * 60})", rule["expr"])
    firing = f'ALERTS{{alertname=~"CronJobOverdue|CronJobCannotBeJudged", alertstate="firing"}}[{END}m]'
    check = {"expr": f"sum by (alertname, cronjob) (count_over_time({firing}))", "eval_time": f"{END}m"}
    assert_passes(tmp_path, rules, f"{STEP}m", series, [check | {"exp_samples": pages}])
