"""A crontab's five fields, spelt so that Kubernetes runs them when Vixie cron and cronie do."""

import re
from contextlib import suppress

from cronproof.adopt.importing.original import CannotImport
from cronproof.schedule.grammar import (
    DAY,
    FIELDS,
    MACROS,
    WEEKDAY,
    Field,
    Fields,
    ScheduleError,
    parse,
    parse_field,
)

_ITEM = re.compile(r"(\*|(\w+)-(\w+))(?:/([0-9]{1,4}))?|(\w+)", re.ASCII)


def kubernetes_schedule(expression: str) -> tuple[str, str]:
    """The schedule, and why it is spelt otherwise, if it is. Raises CannotImport."""
    if expression == "@reboot":
        raise CannotImport(
            "@reboot runs when the machine starts, which a CronJob has no notion of; use a Job"
        )
    if expression.startswith("@"):
        if expression not in MACROS:
            raise CannotImport(f"cron has no macro {expression}")
        return expression, ""
    texts = expression.split()
    values = [_values(text, field) for text, field in zip(texts, FIELDS, strict=True)]
    spelt = [_spelt(text, field, wanted) for text, field, wanted in zip(texts, FIELDS, values, strict=True)]
    reason = "Kubernetes spells Sunday only as 0" if "7" in texts[4] else "Kubernetes lacks that spelling"
    days, weekdays = values[2], values[4]
    every_day, every_weekday = days == _all(DAY), weekdays == _all(WEEKDAY)
    # cron looks only at each day field's first character to choose between "both" and "either".
    either = not (texts[2].startswith("*") or texts[4].startswith("*"))
    timing = parse(" ".join(spelt))
    assert isinstance(timing, Fields)
    if timing.either_day != either and not (every_day and every_weekday):
        if not (every_day or every_weekday):
            raise CannotImport(
                f"cron runs `{expression}` only on days that match both day fields, and Kubernetes would run "
                "it on days that match either; drop one field, and let the job check the date"
            )
        reason = "Kubernetes combines the two day fields by another rule than cron"
        spelt[2] = "*" if either or every_day else spelt[2]
        spelt[4] = "*" if either or every_weekday else spelt[4]
    return " ".join(spelt), "" if spelt == texts else reason


def _all(field: Field) -> set[int]:
    return set(range(field.low, field.high + 1))


def _values(text: str, field: Field) -> set[int]:
    values: set[int] = set()
    high = 7 if field is WEEKDAY else field.high
    for item in text.split(","):
        if not (match := _ITEM.fullmatch(item)) or (match[4] and not int(match[4])):
            hint = "; pick the value yourself" if "~" in item else "; write a value, a range, or a range/step"
            raise CannotImport(f"not every cron reads the {field.name} `{item}`, or reads it alike{hint}")
        first, last = field.low, high
        if match[1] != "*":
            first, last = (_value(word or match[5], field, high) for word in match.group(2, 3))
        if first > last:
            raise CannotImport(
                f"the {field.name} range `{item}` runs backwards, and crons differ on that; split it"
            )
        values.update(range(first, last + 1, int(match[4] or 1)))
    return {value % 7 for value in values} if field is WEEKDAY else values


def _value(word: str, field: Field, high: int) -> int:
    if word.lower() in field.names:
        return field.low + field.names.index(word.lower())
    if not (word.isdigit() and len(word) < 10 and field.low <= int(word) <= high):
        raise CannotImport(f"`{word}` is not a {field.name} ({field.low}-{high})")
    return int(word)


def _spelt(text: str, field: Field, wanted: set[int]) -> str:
    with suppress(ScheduleError):
        if set(parse_field(text, field)[0]) == wanted:
            return text
    return f"{field.low}-{field.high}" if wanted == _all(field) else ",".join(map(str, sorted(wanted)))
