"""Finding dates and times in effects, whatever their format."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from cronproof_e2e.drill.effects import Effects, rewritten

# After a space or a comma, only a colon shows that the number is a time, and no amount.
_CLOCK = (
    r"(?:(?:[T_:-]|,? +|,? at )\d\d?(?::\d\d?){1,2}(?:\.\d+)?(?: ?[AP]M)?"
    r"|[T_./-]\d\d(?:[_./h-]\d\dm?){0,2}(?!\d)|[T_-]?(?:\d\d){1,3})"
)
_TIME = rf"(?:{_CLOCK}(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?)?"
_MONTH_NAME = r"(?P<name>Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}(?!\d)")
    for form in (
        rf"(?P<year>20\d\d)(?P<gap>[-/._]?)(?P<month>[01]\d)(?P=gap)(?P<day>[0-3]\d){_TIME}",
        rf"(?P<year>20\d\d)[-/](?P<month>[01]?\d)[-/](?P<day>[0-3]?\d){_TIME}",
        r"(?P<year>20\d\d)[-/](?P<month>[01]\d)",
        rf"(?P<year>20\d\d)[-/]{_MONTH_NAME}(?:[-/](?P<day>[0-3]?\d){_TIME})?",
        r"year=(?P<year>20\d\d)/month=(?P<month>[01]?\d)(?:/day=(?P<day>[0-3]?\d))?(?:/hour=\d\d?)?",
        rf"(?P<day>[0-3]?\d)[-/._](?P<month>[01]?\d)[-/._](?P<year>20\d\d){_TIME}",
        rf"(?P<month>[01]?\d)[-/._](?P<day>[0-3]?\d)[-/._](?P<year>20\d\d){_TIME}",
        rf"(?P<day>[0-3]?\d)[ /-]?{_MONTH_NAME}[ /-]?(?P<year>20\d\d){_TIME}",
        rf"{_MONTH_NAME}[ -]+(?P<day>[0-3]?\d),?[ -](?:[\d:]{{8}} [A-Z ]*)?(?P<year>20\d\d){_TIME}",
        rf"{_MONTH_NAME} (?P<year>20\d\d)",
        r"(?P<seconds>[12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?",
        r"(?P<minutes>[23]\d{7})",
    )
]
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# A key that is made from a date by hashing differs whenever the date does.
_DIGEST = re.compile(r"\b[0-9a-f]{8}(?:-?[0-9a-f]{4}){2,}\b")
_WHOLE_MONTH = f"(?:{'|'.join(_MONTHS)})(?:r?uary|ch|il|e|y|ust|t?ember|ober)?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?"
# These move with the clock, but do not say which day it is.
_VAGUE = re.compile(
    rf"(?<!\d)(?:[0-3]\d[0-3]\d20\d\d{_TIME}|\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?)(?!\d)"
    rf"|\b(?:{_WHOLE_MONTH} +{_DAY}|{_DAY} +{_WHOLE_MONTH})\b"
    r"|(?:(?<=[_a-z-])20[2-9]\dm?|(?<!\d)20[2-9]\d_)(?:0[1-9]|1[0-2])(?!\d)"  # as partitions are named
)
_WEEK = re.compile(r"\b20\d\d-?W\d\d\b|\b(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b")


def dates_in(effects: Effects) -> dict[str, datetime]:
    """Each text that reads as a date, and about when that is: the time of day is not read."""
    return dict(found for effect in effects for found in _dates(effect.text))


def seconds_of(word: str) -> float | None:
    """Since 1970, for a Unix time, or a date and time that starts with the year. Its zone is not read."""
    if unix := re.fullmatch(r"((?:1[6-9]|2[01])\d{8})(?:\d{3}){0,3}(?:\.\d+)?", word):
        return int(unix[1])
    if found := re.match(r"(20\d\d)-?(\d\d)-?(\d\d)[T _-]* ?(\d\d)[-:]?(\d\d)", word):
        year, month, day, hour, minute = map(int, found.groups())
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, tzinfo=UTC).timestamp()
    return None


def undated(effects: Effects) -> Effects:
    def change(text: str) -> str:
        for pattern in (_DIGEST, _WEEK, *_FORMS, _VAGUE):
            text = pattern.sub("<date>", text)
        return text

    return rewritten(Effects(effect._replace(collection="") for effect in effects.elements()), change)


def _dates(line: str) -> Iterator[tuple[str, datetime]]:
    for form in _FORMS:
        for match in list(form.finditer(line)):
            with suppress(ValueError):
                yield match[0], _instant(match.groupdict())
                line = line.replace(match[0], " ")


def _instant(parts: dict[str, str]) -> datetime:
    if "year" not in parts:
        return datetime.fromtimestamp(int(parts.get("seconds") or int(parts["minutes"]) * 60), UTC)
    month = _MONTHS.index(parts["name"]) + 1 if "name" in parts else int(parts["month"])
    return datetime(int(parts["year"]), month, int(parts.get("day") or 15), 12, tzinfo=UTC)
