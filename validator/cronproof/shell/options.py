"""A command's options and operands, read as getopt reads them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


class Arguments(NamedTuple):
    options: Mapping[str, tuple[str, ...]]  # by name, with dashes: each value given, "" where there is none
    operands: tuple[str, ...]
    rest: tuple[str, ...]  # what follows `--`


@lru_cache(maxsize=1024)
def parse_arguments(words: tuple[str, ...], valued: frozenset[str]) -> Arguments:
    """`valued` names the options that take a value. One written `-p?` takes it only if it is attached."""
    options: dict[str, list[str]] = {}
    operands, pending = [], iter(words)
    for word in pending:
        if word == "--":
            break
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            options.setdefault(name, []).append(next(pending, "") if name in valued and not equals else value)
        elif word.startswith("-") and word != "-":
            for end, letter in enumerate(word[1:], 2):
                name = f"-{letter}"
                if name in valued or f"{name}?" in valued:
                    value = word[end:].removeprefix("=") or (next(pending, "") if name in valued else "")
                    options.setdefault(name, []).append(value)
                    break
                options.setdefault(name, []).append("")
        else:
            operands.append(word)
    return Arguments({name: tuple(each) for name, each in options.items()}, tuple(operands), tuple(pending))
