"""Small pieces of English for messages."""

from collections.abc import Collection, Iterable

_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], joiner: str = "and") -> str:
    *first, last = [str(item) for item in items]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def first_few(items: Iterable[str], most: int = 3) -> str:
    """Such as `a, b, c and 4 more`."""
    names = list(items)
    return listing([*names[:most], f"{len(names) - most:,} more"] if names[most:] else names)


def duration(seconds: float) -> str:
    """90 as `1m30s`."""
    rest, text = round(abs(seconds)), ""
    for unit, size in _UNITS:
        amount, rest = divmod(rest, size)
        text += f"{amount}{unit}" if amount else ""
    return ("-" if seconds < 0 else "") + text if text else "0s"


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for."""
    import difflib

    by_lower = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(word[:100].lower(), by_lower, n=1, cutoff=0.72)
    return by_lower[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    match = closest(word, choices)
    return f"; did you mean `{match}`?" if match else ""


def quoted(text: str, limit: int = 100) -> str:
    """Users' text inside a message."""
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}..."'


def choices_hint(word: str, choices: Collection[str]) -> str:
    """The likely choice, or else all of them."""
    return did_you_mean(word, choices) or f"; there are {listing(choices)}"
