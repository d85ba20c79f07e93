"""What a script does with its variables."""

from functools import lru_cache
from typing import NamedTuple

from cronproof.shell.syntax import Block, Command, ShellError, nodes_by_type, nodes_of, statements_in

_TESTS = ("[", "test")


class Variables(NamedTuple):
    named: frozenset[str] = frozenset()  # anywhere
    only_expanded: frozenset[str] = frozenset()  # as `$NAME` alone: never assigned, defaulted or in braces
    looped: frozenset[str] = frozenset()  # by `for`
    switched_on: frozenset[str] = frozenset()  # by `case`


@lru_cache(maxsize=256)
def variables_in(text: str) -> Variables:
    try:
        source, nodes = nodes_by_type(text)
    except ShellError:
        return Variables()
    names = {node.start_byte: source[node.start_byte : node.end_byte] for node in nodes["variable_name"]}
    plain = {node.children[-1].start_byte for node in nodes["simple_expansion"]}
    looped = {node.children[1].start_byte for node in nodes["for_statement"]}
    heads = (head for node in nodes["case_statement"] for head in node.children_by_field_name("value"))
    switched_on = {node.start_byte for head in heads for node in nodes_of(head)}

    def at(offsets: set[int]) -> frozenset[str]:
        return frozenset(names[offset].decode(errors="replace") for offset in offsets & names.keys())

    return Variables(at(set(names)), at(plain) - at(names.keys() - plain), at(looped), at(switched_on))


def reads_arguments(text: str) -> bool:
    """Whether it uses `$1`, `$@` or the like. One that does not parse may."""
    try:
        source, nodes = nodes_by_type(text)
    except ShellError:
        return True
    names = (source[node.start_byte] for node in nodes["variable_name"] + nodes["special_variable_name"])
    loops = (node for node in nodes["for_statement"] if not node.children_by_field_name("value"))
    return any(first in b"0123456789@*#" for first in names) or any(loops)


def last_tests(script: Block) -> dict[str, int]:
    """For each variable on which a decision depends, the last line where one does."""
    lines = {}
    for statement, is_condition in statements_in(script):
        for command in statement.commands:
            if is_condition or statement.operators[-1:] == ("||",) or _is_test(command):
                lines.update(dict.fromkeys(command.variables, statement.line))
    return lines


def _is_test(command: Command) -> bool:
    return command.kind in ("test", "case") or any(word in _TESTS for word in command.words[:1])
