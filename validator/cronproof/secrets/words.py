"""The words of a parsed script, with the place where each of their characters is written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from cronproof.secrets.names import FILLED_IN
from cronproof.shell.syntax import parse_tree
from cronproof.support.lazy_regex import lazy_regex

if TYPE_CHECKING:
    from tree_sitter import Node

HERE_DOCUMENT = "<<"
COMMENT = "#"
VERBATIM = "\\"  # nothing expands there, and there is no quote to close

_EXPANSIONS = {
    "simple_expansion",
    "expansion",
    "arithmetic_expansion",
    "command_substitution",
    "process_substitution",
}
_WITH_DEFAULT = lazy_regex(r"""\s*\$\{(\w+):?[-=]([^$`"']+)\}""")
_ESCAPES = {"": r"\\\n|\\(.)|", '"': r'\\\n|\\([$`"\\])|', HERE_DOCUMENT: r"\\\n|\\([$`\\])|"}


@cache
def _character_in(quote: str) -> re.Pattern[str]:
    return re.compile(f"(?s){_ESCAPES.get(quote, '')}(.)")


class Character(NamedTuple):
    text: str  # as the program receives it
    start: int
    end: int
    quote: str  # the one that is open there, if any, or one of the three above


Word = list[Character]  # until it is spelt out, one stands for a whole run without escapes


def spelt_out(word: Word) -> Word:
    return [
        Character(letter, at, at + 1, run.quote) if run.text[1:] else run
        for run in word
        for at, letter in enumerate(run.text, run.start)
    ]


def text_of(word: Word) -> str:
    return "".join(character.text for character in word)


def as_literal(word: Word) -> str:
    """Of the same length, with no `$` that could be taken for a variable's where the shell saw none."""
    text = text_of(word)
    return text if " " in text else re.sub(r"\$(?![({A-Z])", "#", text)


class ScriptWords:
    def __init__(self, text: str) -> None:
        """Raises ShellError."""
        self.text = text
        source, self.root = parse_tree(text)
        self._offsets: Sequence[int] = (  # the tree counts bytes
            range(len(source) + 1)
            if text.isascii()
            else [index for index, each in enumerate(f"{text}\n\n") for _ in each.encode(errors="replace")]
        )

    def span(self, node: Node) -> tuple[int, int]:
        return self._offsets[node.start_byte], min(self._offsets[node.end_byte], len(self.text))

    def default_in(self, node: Node) -> re.Match[str] | None:
        """The name and the value of `${NAME:-value}`."""
        return _WITH_DEFAULT.fullmatch(self.text, *self.span(node)) if node.type == "expansion" else None

    def arguments(self, command: Node) -> list[Word]:
        parts = [each for each in command.named_children if each.type != "variable_assignment"]
        if command.parent and command.parent.type == "redirected_statement":
            for redirect in command.parent.children_by_field_name("redirect"):
                parts += redirect.children_by_field_name("destination")  # the words after `>file` too
        return list(map(self.word, parts))

    def body(self, node: Node) -> Word:
        """Of a here-document or a comment."""
        if node.type == "comment":
            return self._characters(*self.span(node), COMMENT)
        siblings = node.parent.children if node.parent else ()
        ends = [self.text[slice(*self.span(each))] for each in siblings if each.type == "heredoc_start"]
        is_unquoted = ends and ends[0].isidentifier()
        return self._characters(*self.span(node), HERE_DOCUMENT if is_unquoted else VERBATIM)

    def word(self, node: Node, quote: str = "") -> Word:
        start, end = self.span(node)
        if default := self.default_in(node):
            return self._characters(*default.span(2), quote)
        if node.type in _EXPANSIONS:
            first = end - len(self.text[start:end].lstrip())  # the grammar takes in the blanks before it
            return [*self._characters(start, first, quote), Character(FILLED_IN, first, end, quote)]
        if node.type == "raw_string":
            return self._characters(start + 1, end - 1, "'")
        if node.type == "ansi_c_string":
            return self._characters(start + 2, end - 1, VERBATIM)
        if node.type == "string":
            start, end, quote = start + 1, end - 1, '"'
        word: Word = []
        for child in (each for each in node.named_children if each.type != "string_content"):
            word += self._characters(start, self.span(child)[0], quote) + self.word(child, quote)
            start = self.span(child)[1]
        return word + self._characters(start, end, quote)

    def _characters(self, start: int, end: int, quote: str) -> Word:
        if "\\" not in (text := self.text[start:end]):
            return [Character(text, start, end, quote)] if text else []
        found = _character_in(quote).finditer(self.text, start, end)
        return [Character(each[each.lastindex], *each.span(), quote) for each in found if each.lastindex]
