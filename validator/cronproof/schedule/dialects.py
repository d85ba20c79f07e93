"""What a schedule that Kubernetes refuses means to other crons, and how Kubernetes spells that."""

import re
from typing import NamedTuple

from cronproof.schedule.calendar import consecutive
from cronproof.schedule.grammar import FIELDS, MACROS, WEEKDAY, Field, ScheduleError, parse, split_fields

_ZONE_PREFIX = re.compile(r"\s*(?:CRON_)?TZ=(\S*)\s*(.*)", re.DOTALL)
_EVERY_DAYS = re.compile(r"@every ([0-9]{1,4})([dw])")
_BY_POSITION = re.compile(r"(?i)(?<![a-z])(?:LW?|W)(?![a-z])|#[1-5]|(?<=[a-z]{3})L$")


class Translation(NamedTuple):
    remark: str = ""
    spelling: str | None = None
    zone: str | None = None


def split_zone_prefix(expression: str) -> tuple[str, str] | None:
    match = _ZONE_PREFIX.fullmatch(expression)
    return (match[1], match[2]) if match else None


def translate(expression: str) -> Translation:
    if prefixed := split_zone_prefix(expression):
        return Translation("", _if_valid(prefixed[1]), prefixed[0])
    if expression.strip().lower() in MACROS:
        return Translation("Macros are lower case, with no space around them", expression.strip().lower())
    if days := _EVERY_DAYS.fullmatch(expression):
        return Translation("", f"@every {int(days[1]) * (24 if days[2] == 'd' else 168)}h")
    if expression.strip() == "@reboot":
        return Translation("crontab runs @reboot at start-up, which a CronJob has no notion of; use a Job")
    texts = split_fields(expression[:1000])
    if len(texts) in (6, 7):
        return _with_seconds(texts)
    if len(texts) != len(FIELDS):
        return Translation()
    if _BY_POSITION.search(texts[2]) or _BY_POSITION.search(texts[4]):
        return Translation(
            "Quartz and some crons have L, W and #, but Kubernetes has no spelling for them: "
            "run on every day that could be meant (such as 28-31), and let the job check the date"
        )
    if any(re.match(r"H\b", text) for text in texts):
        return Translation("H is Jenkins' spelling; pick the number yourself")
    return _as_crontab_reads_it(texts)


def _if_valid(expression: str) -> str | None:
    try:
        parse(expression)
    except ScheduleError:
        return None
    return expression


def _with_seconds(texts: list[str]) -> Translation:
    if re.fullmatch(r"[0-9]{4}", texts[-1]) and len(texts) == 6:
        return Translation("Kubernetes has no field for the year", _if_valid(" ".join(texts[:5])))
    spelling = _if_valid(" ".join(texts[1:6]))
    if not spelling:
        return Translation()
    remark = "Quartz and Spring put seconds first, but Kubernetes has no field for them"
    if re.search("[0-9]", texts[5]):
        remark += " (and Quartz counts Sunday as 1, Kubernetes as 0)"
    return Translation(remark, spelling if texts[0].isdigit() or texts[0] == "?" else None)


def _as_crontab_reads_it(texts: list[str]) -> Translation:
    from croniter import croniter  # slow to import

    spelled = list(texts)
    for index, (text, field) in enumerate(zip(texts, FIELDS, strict=True)):
        alone = " ".join(text if place == index else "*" for place in range(len(FIELDS)))
        if _if_valid(alone):
            continue
        if not re.fullmatch(r"[-,/*A-Za-z0-9]+", text) or not croniter.is_valid(alone):
            return Translation()
        spelled[index] = _spell(croniter.expand(alone)[0][index], field)
    sunday = re.search(r"7|(?i:-sun)", texts[4]) and spelled[4] != texts[4]
    remark = (
        "crontab reads 7 as Sunday, but Kubernetes has only 0" if sunday else "Some crons wrap a range around"
    )
    is_range = any("-" in old for old, new in zip(texts, spelled, strict=True) if old != new)
    return Translation(remark, _if_valid(" ".join(spelled))) if sunday or is_range else Translation()


def _spell(values: object, field: Field) -> str:
    """A field with these values, as ranges. All of them stay a range, since `*` changes the day rule."""
    if not isinstance(values, list) or "*" in values:
        return f"{field.low}-{field.high}"
    numbers = {value % 7 if field is WEEKDAY else value for value in values if isinstance(value, int)}
    runs = consecutive(sorted(numbers))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)
