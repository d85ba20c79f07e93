"""tree-sitter-bash's tree, regrouped as the shell runs it: statements, pipelines and commands."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, dropwhile, pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

MAX_DEPTH = 50
MAX_SCRIPT_CHARACTERS = 200_000
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(?:\[.*\])?\+?=")
FOR_EVER = "for ((;;))"

_KEPT = 256  # scripts; each rule in turn asks about those of a whole batch of jobs
_CHAINS = {"list", "pipeline", "negated_command", "redirected_statement"}
_SIMPLE = {"command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"}
_ONE_LINE = {*_SIMPLE, "redirected_statement", "file_redirect"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_CLAUSES = {"elif_clause", "else_clause", "case_item", "do_group"}
_STATUS = re.compile(rb"\s*\$\{?(?:\?|PIPESTATUS)")
# Valid shell that the grammar misreads. It is shown letters instead, and words are cut from the original.
_MISREAD = re.compile(
    rb"""(?=[\x80-\xff@?*+!\\$\[\]])  # spares most characters the branches
    (?: [\x80-\xff]+  # its scanner can crash on a character outside ASCII
    | [@?*+!]\([\w|*?.-]*\)  # an extended glob
    | (?<!\\)\\[ ]  # an escaped space
    | (?<=\n)\\(?=\w)  # a line that starts with a backslash
    | (?<=[\w\]])\$(?=[)\\])  # a regular expression's anchor
    | \$(?=[./,:])  # a dollar that starts nothing, as the kubelet leaves of `$$`
    | (?<![^\s;&|(])\[(?=\s|-[a-z]\s) | (?<=\s)\](?![^\s;&|)])  # [ is a command like any other
    )""",
    re.VERBOSE,
)


class ShellError(ValueError):
    """A script that the parser cannot follow."""


class Command(NamedTuple):
    kind: str  # "simple", "test", "function", or the word or bracket that opens a compound command
    words: tuple[
        str, ...
    ] = ()  # without quotes and redirections; of an expansion only $NAME, ${NAME} or $ is left
    bodies: tuple[Block, ...] = ()  # a compound command's branches, without its conditions
    substitutions: tuple[Block, ...] = ()
    conditions: tuple[Block, ...] = ()  # of `if` and `while`, and what the head of `for` or `case` runs
    redirects: tuple[tuple[str, str], ...] = ()  # such as `2>` and its file; `<<'` where nothing expands
    variables: frozenset[str] = frozenset()  # those whose values are in its words
    arguments: tuple[str, ...] = ()  # a simple command's words after its assignments
    program: str = ""  # the first of those, without its folder


class Statement(NamedTuple):
    pipelines: tuple[tuple[Command, ...], ...]
    operators: tuple[str, ...]  # the && and || between them
    is_background: bool
    reads_status: bool  # it uses $? or PIPESTATUS
    line: int
    commands: tuple[Command, ...]  # of all its pipelines


Block = tuple[Statement, ...]


@lru_cache(maxsize=_KEPT)
def parse_script(text: str) -> Block:
    """Raises ShellError."""
    source, nodes = nodes_by_type(text)
    expansions = (node.start_byte for node in nodes["simple_expansion"] + nodes["expansion"])
    status_reads = sorted(offset for offset in expansions if _STATUS.match(source, offset))
    return _Walk(source, status_reads).block(nodes["program"][0].children, 0)


def assigned_by(command: Command) -> str:
    """The variable of a command that only assigns, such as `export name=$(work)`."""
    words = command.words[command.words[:1] in (("export",), ("local",), ("readonly",)) :]
    return words[-1].partition("=")[0] if words and all(map(ASSIGNMENT.match, words)) else ""


def statements_in(block: Block, is_condition: bool = False) -> Iterator[tuple[Statement, bool]]:
    """At any depth, each with whether it is part of a condition."""
    for statement in block:
        yield statement, is_condition
        for command in statement.commands:
            for inner in command.conditions:
                yield from statements_in(inner, command.kind != "for")
            for inner in command.bodies + command.substitutions:
                yield from statements_in(inner, is_condition)


@lru_cache(maxsize=_KEPT)
def nodes_by_type(text: str) -> tuple[bytes, defaultdict[str, list[Node]]]:
    """The bytes that the nodes' offsets count, and the nodes in the order written. Raises ShellError."""
    source, root = parse_tree(text)
    nodes: defaultdict[str, list[Node]] = defaultdict(list)
    for node in nodes_of(root):
        nodes[node.type].append(node)
    return source, nodes


def nodes_of(root: Node) -> list[Node]:
    """In the order written."""
    nodes, pending = [], [root]
    while pending:
        nodes.append(node := pending.pop())
        if node.child_count:
            pending += node.children[::-1]
    return nodes


@lru_cache(maxsize=_KEPT)
def parse_tree(text: str) -> tuple[bytes, Node]:
    """The grammar's own tree, and the bytes that its offsets count. Raises ShellError."""
    if len(text) > MAX_SCRIPT_CHARACTERS:
        raise ShellError("the script is too long")
    source = text.encode(errors="replace") + b"\n"
    shown = bytearray(_MISREAD.sub(lambda match: b"_" * len(match[0]), source))
    shown = shown.replace(b"<<<", b"<  ")  # it takes a here-string only after a simple command
    if b"for " in shown:
        shown = bytearray(re.sub(rb"(\bfor +\w+) (?= *do\s)", rb"\1;", shown))
    for _ in range(MAX_DEPTH):
        root = _parse(bytes(shown))
        if not (line_ends := list(_missed_line_ends(root, shown))):
            return source, root
        for offset in line_ends:
            shown[offset] = ord(";")
    raise ShellError("the script does not parse")


@cache
def _bash() -> Language:
    import tree_sitter  # most runs meet no script
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def _parse(source: bytes) -> Node:
    from tree_sitter import Parser

    with suppress(ValueError):  # it was stopped at the first error, since recovery takes quadratic time
        tree = Parser(_bash()).parse(
            lambda offset, _: source[offset : offset + 4096], progress_callback=lambda _, failed: failed
        )
        if not tree.root_node.has_error:
            return tree.root_node
    raise ShellError("the script does not parse")


def _missed_line_ends(root: Node, source: bytearray) -> Iterator[int]:
    """After a long pipeline or an empty assignment, the grammar may take the next line for more arguments."""
    pending = [root]
    while pending:
        children = (node := pending.pop()).children
        pending += [child for child in children if source.find(b"\n", child.start_byte, child.end_byte) >= 0]
        for first, second in pairwise(children if node.type in _ONE_LINE else ()):
            if b"\n" in source[first.end_byte : second.start_byte].replace(b"\\\n", b""):
                yield first.end_byte
                break


def _chain(node: Node) -> Iterator[Node]:
    """The commands, redirections and operators of `a | b && c`, in the order written.

    The grammar's own grouping is wrong wherever there is a redirection, and it puts all that follows the
    start of a here-document inside it.
    """
    pending = [node]
    while pending:
        node = pending.pop()
        if (kind := node.type) in _CHAINS:
            pending += reversed(node.children)
        elif kind == "heredoc_redirect":
            rest = node.children_by_field_name("operator") + node.children_by_field_name("right")
            pending += reversed(rest or [child for child in node.children if child.type == "pipeline"])
            pending += node.children_by_field_name("redirect")
            yield node
        elif kind not in ("!", "comment"):
            yield node


def _with_known_exit(statement: Statement, before: Statement) -> Statement:
    """`echo failed; exit` ends with the status of the `echo`, so it is `exit 0`."""
    first = statement.commands[0]
    if first.program != "exit" or first.words[1:] not in ((), ("$?",)) or statement.commands[1:]:
        return statement
    if before.commands[1:] or before.commands[0].program not in ("echo", "printf"):
        return statement
    succeeds = first._replace(words=("exit", "0"), arguments=("exit", "0"), variables=frozenset())
    return statement._replace(pipelines=((succeeds,),), commands=(succeeds,), reads_status=False)


class _Expansions(NamedTuple):
    """What the words of one command expand."""

    blocks: list[Block]
    variables: set[str]


class _Walk:
    def __init__(self, source: bytes, status_reads: list[int]) -> None:
        self.source, self.status_reads = source, status_reads
        self.line_ends = [match.start() for match in re.finditer(b"\n", source)]

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def block(self, nodes: Iterable[Node], depth: int) -> Block:
        if depth > MAX_DEPTH:
            raise ShellError("nested too deeply")
        statements: list[Statement] = []
        for node in nodes:
            if node.is_named and node.type != "comment":
                statement = self.statement(node, depth + 1)
                statements.append(_with_known_exit(statement, statements[-1]) if statements else statement)
            elif node.type == "&" and statements:
                statements[-1] = statements[-1]._replace(is_background=True)
        return tuple(statements)

    def statement(self, node: Node, depth: int) -> Statement:
        pipelines: list[list[Command]] = [[]]
        operators = []
        for part in _chain(node):
            if (kind := part.type) in ("&&", "||"):
                operators.append(kind)
                pipelines.append([])
            elif kind.endswith("_redirect"):
                command = pipelines[-1].pop() if pipelines[-1] else Command("simple")
                pipelines[-1].append(self.extended(command, [part], depth))
            elif part.is_named:
                pipelines[-1].append(self.command(part, depth))
        if not all(pipelines):
            raise ShellError("an operator has no command")
        reads, start = self.status_reads, node.start_byte
        reads_status = bisect_left(reads, start) < bisect_left(reads, node.end_byte)
        line = bisect_left(self.line_ends, start) + 1
        commands = tuple(chain.from_iterable(pipelines))
        return Statement(tuple(map(tuple, pipelines)), tuple(operators), False, reads_status, line, commands)

    def command(self, node: Node, depth: int) -> Command:
        children = node.children
        if node.type == "function_definition":
            name, body = (node.children_by_field_name(field)[0] for field in ("name", "body"))
            inner = self.command(body, depth)
            function = Command("function", (self.text(name),), inner.bodies, conditions=inner.conditions)
            return self.extended(function, node.children_by_field_name("redirect"), depth)
        if node.type in _SIMPLE:
            parts = [node] if node.type == "variable_assignment" else children
            return self.extended(Command("simple"), parts[self.text(parts[0]) == "time" :], depth)
        found = _Expansions([], set())
        is_test = not children or children[0].type in ("[", "[[", "((")
        for head in children if is_test else node.children_by_field_name("value"):
            self.word(head, found, depth)
        for clause in (node, *children) if node.type in ("if_statement", "while_statement") else ():
            if clause is node or clause.type == "elif_clause":
                test = takewhile(lambda child: child.type not in ("then", "do_group"), clause.children)
                found.blocks.append(self.block(test, depth))
        command = Command("test", conditions=tuple(found.blocks), variables=frozenset(found.variables))
        if is_test:
            return command
        is_endless = node.type == "c_style_for_statement" and not node.child_by_field_name("condition")
        return command._replace(
            kind=FOR_EVER if is_endless else children[0].type, bodies=tuple(self.branches(node, depth))
        )

    def extended(self, command: Command, parts: list[Node], depth: int) -> Command:
        """With further words and redirections. The grammar puts the words after a redirection inside it."""
        found = _Expansions([], set())
        words, redirects = list(command.words), []
        for part in parts:
            if (kind := part.type) == "file_redirect":
                targets = part.children_by_field_name("destination")
                operator = self.source[part.start_byte : targets[0].start_byte if targets else part.end_byte]
                target, *more = [self.word(each, found, depth) for each in targets] or [""]
                redirects.append((operator.decode(errors="replace").strip(), target))
                words += more
            elif kind == "heredoc_redirect":
                body = (child for child in part.children if child.type == "heredoc_body")
                is_plain = self.text(part.named_children[0]).isidentifier()
                redirects.append(("<<" if is_plain else "<<'", "".join(map(self.text, body))))
                words += [self.word(each, found, depth) for each in part.children_by_field_name("argument")]
            else:
                words.append(self.word(part, found, depth))
        arguments = tuple(dropwhile(ASSIGNMENT.match, words)) if command.kind == "simple" else ()
        return Command(
            command.kind,
            tuple(words),
            command.bodies,
            (*command.substitutions, *found.blocks),
            command.conditions,
            (*command.redirects, *redirects),
            command.variables | found.variables,
            arguments,
            arguments[0].rpartition("/")[2] if arguments else "",
        )

    def branches(self, node: Node, depth: int) -> Iterator[Block]:
        """What follows `then`, `else`, `do`, a pattern or an opening bracket."""
        children = node.children
        own = [child for child in children if child.type not in _CLAUSES]
        openers = ("then", ")") if node.type in ("if_statement", "elif_clause", "case_item") else ()
        if openers or node.type in ("else_clause", "do_group", "subshell", "compound_statement"):
            start = next((index for index, child in enumerate(own) if child.type in openers), 0)
            yield self.block(own[start:], depth)
        for child in children:
            if child.type in _CLAUSES:
                yield from self.branches(child, depth)
            elif node.type == "c_style_for_statement" and child.type == "compound_statement":
                yield self.block(child.children, depth)

    def word(self, node: Node, found: _Expansions, depth: int) -> str:
        if depth > MAX_DEPTH:
            raise ShellError("nested too deeply")
        kind = node.type
        if kind in _SUBSTITUTIONS:
            found.blocks.append(self.block(node.children, depth))
        if kind in _SUBSTITUTIONS or kind == "arithmetic_expansion":
            return "$"
        if kind in ("simple_expansion", "expansion"):
            text = self.text(node)
            # A length, an alternative value or a few characters do not give the value away.
            found.variables.update(re.findall(r"^\s*\$\{?(\w++)(?!:?\+|:[ 0-9])", text))
            return text if re.fullmatch(r"\s*\$(?:\w+|\W|\{\w+\})", text) else "$"
        if node.child_count:
            return "".join([self.word(part, found, depth + 1) for part in node.children if part.type != '"'])
        text = self.text(node)
        if kind in ("raw_string", "ansi_c_string"):
            return text.removeprefix("$")[1:-1]
        return re.sub(r"\\\n|\\(.)", r"\1", text) if "\\" in text else text
