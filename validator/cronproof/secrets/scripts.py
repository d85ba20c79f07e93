"""Credentials in a shell script, by its parse tree."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from cronproof.secrets.commands import READS_A_PASSWORD, in_command, in_free_text, in_piped, in_value
from cronproof.secrets.names import Credential, is_written_out, merged, named, without_references
from cronproof.secrets.signs import may_hold_one
from cronproof.secrets.words import ScriptWords, Word, as_literal, spelt_out, text_of
from cronproof.shell.syntax import ShellError, nodes_of

if TYPE_CHECKING:
    from tree_sitter import Node

_SEARCHED = {"variable_assignment", "command", "declaration_command", "heredoc_body", "comment", "expansion"}


class InScript(NamedTuple):
    credential: Credential  # by its place in the script
    characters: Word
    word: Word  # the whole of it


@lru_cache(maxsize=256)
def in_script(text: str, depth: int = 0) -> list[InScript] | None:
    """None if it does not parse."""
    try:
        script = ScriptWords(text)
        found = [
            InScript(
                each._replace(start=word[each.start].start, end=word[each.end - 1].end),
                word[each.start : each.end],
                word,
            )
            for node in nodes_of(script.root)
            if node.type in _SEARCHED
            for runs, each in _in_node(script, node, depth)
            if (word := spelt_out(runs))
        ]
    except (ShellError, RecursionError):
        return None
    result: list[InScript] = []
    for one in sorted(
        found, key=lambda each: (each.credential.start, -each.credential.end, not each.credential.is_certain)
    ):
        if not result or one.credential.start >= result[-1].credential.end:
            result.append(one)
    return result


def _in_node(script: ScriptWords, node: Node, depth: int) -> Iterable[tuple[Word, Credential]]:
    start, end = script.span(node)
    line = script.text[start:end] + script.text[end : end + 300].partition("\n")[0]
    if node.type not in ("variable_assignment", "heredoc_body") and not may_hold_one(line):
        return ()
    if node.type == "variable_assignment":
        name, _, value = as_literal(word := script.word(node)).partition("=")
        return [(word, each.shifted(len(name) + 1)) for each in in_value(name, value, depth, script.text)]
    if node.type in ("command", "declaration_command"):
        words = script.arguments(node)
        found = [(words[index], each) for index, each in in_command(list(map(as_literal, words)), depth)]
        line = without_references(line.partition("\n")[0])
        for piped in in_piped(line) if line.startswith(("echo", "printf")) or "<<<" in line else ():
            written = [
                each
                for word in words
                for each in spelt_out(word)
                if piped.start <= each.start - start < piped.end
            ]
            found += [(written, piped._replace(start=0, end=len(written)))] * bool(written)
        return found
    if node.type in ("heredoc_body", "comment"):
        word = script.body(node)
        inside = merged(in_free_text(text := text_of(word), depth + 1))
        if node.type == "comment":  # a plain word there may be prose
            inside = [
                each._replace(is_certain=each.is_certain and not text[each.start : each.end].isalpha())
                for each in inside
            ]
        elif (alone := re.fullmatch(r"\s*(\S+)\s*", text)) and READS_A_PASSWORD.search(script.text):
            inside += [Credential(*alone.span(1), "password", False)] * is_written_out(alone[1])
        return [(word, each) for each in inside]
    if (default := script.default_in(node)) and (whole := named(default[1], default[2])):
        word = script.word(node, '"' if node.parent and node.parent.type == "string" else "")
        return [(word, whole._replace(end=len(text_of(word))))]
    return ()
