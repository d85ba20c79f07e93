"""The one place that decides what is secret. Whatever shows users' text passes it through here first."""

from typing import Any

from cronproof.secrets.patterns import MASK, is_plain_secret, is_secret_name, mask, mask_among

__all__ = ["MASK", "is_secret_name", "redact", "redact_data", "redact_lines", "remember"]

_known: set[str] = set()


def remember(data: Any) -> None:
    """Hide from now on the values of each Secret in these objects, and the credentials written in them."""
    if isinstance(data, list | tuple):
        for item in data:
            remember(item)
    elif isinstance(data, dict):
        if data.get("kind") == "Secret" and isinstance(values := data.get("stringData"), dict):
            _known.update(str(value) for value in values.values())
        if is_plain_secret(str(data.get("name")), str(data.get("value"))):
            _known.add(str(data.get("value")))
        remember(list(data.values()))


def redact(text: str) -> str:
    """Free text of any number of lines: a message, a log, a command, a URL."""
    for value in sorted(_known, key=len, reverse=True):
        text = text.replace(value, MASK) if value[5:] else text
    return "\n".join(map(mask, text.split("\n")))


def redact_data(data: Any) -> Any:
    """A copy of an object, or of any JSON, with the same shape."""
    if isinstance(data, dict):
        return {key: redact_data(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return list(map(redact_data, data))
    return redact(data) if isinstance(data, str) else data


def redact_lines(text: str) -> list[str]:
    """One for each of `text.split("\\n")`, where the text is a whole YAML or JSON file."""
    lines = text.split("\n")
    return [mask_among(lines, index) for index in range(len(lines))]
