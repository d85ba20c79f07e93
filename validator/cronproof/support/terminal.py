"""Colour, tables and safe text for terminals."""

import os
from collections.abc import Sequence
from typing import TextIO

from cronproof.support.lazy_regex import lazy_regex

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_CONTROLS = lazy_regex("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COLOUR = lazy_regex(r"\x1b\[[0-9;]*m")


class Paint:
    """Colours text where the stream is a terminal and NO_COLOR is unset."""

    def __init__(self, stream: TextIO) -> None:
        self.enabled = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, text: str, *styles: str) -> str:
        if not self.enabled or not styles:
            return text
        return f"\x1b[{';'.join(str(_CODES[style]) for style in styles)}m{text}\x1b[0m"


def printable(text: str) -> str:
    """Users' text on one line, with control characters spelled out so that it cannot drive the terminal."""
    if text.isprintable():
        return text
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Align rows in columns. Cells may be coloured."""
    lengths = [[len(_COLOUR.sub("", cell)) for cell in row] for row in rows]
    widths = [max(column) for column in zip(*lengths, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - size) for cell, size, width in zip(row, sizes, widths, strict=True)
        ).rstrip()
        for row, sizes in zip(rows, lengths, strict=True)
    )
