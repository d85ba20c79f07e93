"""YAML with the tags of Jinja, Go, ERB, Mustache or Terraform, or with a shell's variables. Nothing is run.

An expression becomes a placeholder, a loop runs once, and each branch of a condition is taken in turn. One
that only a switch for debugging turns on is left out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from cronproof.inputs.rendering.unknowns import unknown

_TAG = re.compile(
    r"\{%[-+]?\s*raw\s*[-+]?%\}(?P<raw>.{0,20000}?)\{%[-+]?\s*endraw\s*[-+]?%\}"
    r"""|\{\{-? *(?P<quote>["'`])(?P<literal>[^"'`\n]*)(?P=quote) *-?\}\}"""
    r"|(?P<comment>(?<!\$)\{#.{0,4000}?#\}|<%#.{0,4000}?%>"
    r"|\{\{-? ?/\*.{0,4000}?\*/ ?-?\}\}|\{\{!.{0,4000}?\}\})"
    r"|\{%[-+]?(?P<jinja>.{1,4000}?)[-+]?%\}|<%(?![=%])-?(?P<ruby>.{1,4000}?)-?%>"
    r"|%\{~?(?P<hcl> *(?:if |for |else|endif|endfor)[^\n]{0,400}?)~?\}"
    r"|\$?\{\{-?(?P<braces>.{1,4000}?)-?\}\}\}?(?<!\}\}\})|<%=(?P<printed>.{1,4000}?)-?%>"
    r"|(?<!\$)\$\{(?P<variable>(?:[^{}\n]|\{[^{}\n]*\}){1,400})\}|(?<=: )#@ (?P<ytt>[^\n]+)"
    r"|\{\{\{(?P<triple>[^{}\n]+)\}\}\}",
    re.DOTALL,
)
_OPENS = re.compile(
    r"(?:#?(?:if|unless|with|each)|range|for|case|block|filter|call)\b|[#^]\w|.*\bdo(?: *\|.*\|)?$"
)
_HIDES = re.compile(r"(?:macro|define)\b|set\s+\w+$")
_SWITCHES = re.compile(r"(?:else(?: *if| with)?|elif|elsif|when)\b")
_CLOSES = re.compile(r"end(?:if|for|block|macro|set|with|filter|call)?\b(?!\.)|/\w|\}$")
# Between `{{` and `}}`, as Go and Mustache have them. To Jinja, `end` or `range` is a variable.
_OPENS_IN_BRACES = re.compile(r"\{\{-?\s*(?:(?:if|with|range|define|block) +[^\s|}]|[#^]\w|\$\w+ *:=)")
_STATEMENT = re.compile(r"(?:if|with|range|define|block|else) |(?:else|end)$|[#^/]\w|\$\w+ *:?=")
_NEGATION = re.compile(r"^(?:not |! ?|unless )|(?<= is) not(?= )|!(?==)")
_DEBUGGING = re.compile(r"""(?i)[\w.$]*debug\w*(?: *\| *bool| == ["']?true["']?)?""")
_EQUALS = re.compile(r"""(.+?) ?==? ?["'](.*)["']|eq (\S+) "(.*)\"""")


class TemplatePiece(NamedTuple):
    text: str
    line: int  # from 0


@dataclass(eq=False)
class Choice:
    """The branches of an `if`, each with its condition, which is empty for an `else`."""

    branches: list[tuple[str, list["TemplatePiece | Choice"]]] = field(default_factory=list)


Branch = tuple[Choice, int]
Facts = dict[str, tuple[str, bool]]  # by what a condition tests, a value that it has or lacks


def _parsed(text: str) -> list[TemplatePiece | Choice]:
    top: list[TemplatePiece | Choice] = []
    open_choices: list[Choice] = []
    for piece, statement in _pieces(text):
        body = open_choices[-1].branches[-1][1] if open_choices else top
        if not statement:
            body.append(piece)
        elif _CLOSES.match(statement):
            for closed in open_choices[-1:]:
                closed.branches = [each for each in closed.branches if not _DEBUGGING.fullmatch(each[0])]
            del open_choices[-1:]
        elif (switch := _SWITCHES.match(statement)) and open_choices:
            open_choices[-1].branches.append((statement[switch.end() :].strip(), []))
        elif _HIDES.match(statement) or _OPENS.match(statement):
            open_choices.append(Choice([(re.sub(r"^#?if\b\s*", "", statement), [])]))
            body += [] if _HIDES.match(statement) else [open_choices[-1]]
    return top


def _pieces(text: str) -> Iterator[tuple[TemplatePiece, str]]:
    """Lines of text, and statements."""
    position, line, is_go = 0, 0, bool(_OPENS_IN_BRACES.search(text))
    for tag in [*_TAG.finditer(text), None]:
        before = text[position : tag.start() if tag else None]
        statement, shown = _meaning(tag, is_go) if tag else ("", "")
        after = text[tag.end() : text.find("\n", tag.end()) + 1 or None] if tag else ""
        position = tag.end() if tag else position
        if (
            tag
            and not shown
            and not after.strip()
            and not text[text.rfind("\n", 0, tag.start()) + 1 : tag.start()].strip()
        ):
            before, position = before.rstrip(" \t"), position + len(after)  # it has the line to itself
        for each in re.findall(r".*\n|.+", before + shown):
            yield TemplatePiece(each, line), ""
            line += each.endswith("\n")
        if statement:
            yield TemplatePiece("", line), statement
        line += text.count("\n", tag.start(), position) - shown.count("\n") if tag else 0


def _meaning(tag: re.Match[str], is_go: bool) -> tuple[str, str]:
    """A statement, or else the text that stands for it."""
    kind = tag.lastgroup or ""
    code = " ".join(tag[kind].split())
    if kind in ("raw", "literal", "comment"):
        return "", tag[kind] * (kind != "comment")
    if kind in ("jinja", "ruby", "hcl") and not code.startswith("include "):
        return code, ""
    if kind == "braces" and is_go and _STATEMENT.match(code):
        return code, ""
    # A shell's own variables keep their case, and a default may be a secret.
    if kind == "variable" and (name := re.fullmatch(r"([A-Za-z_]\w*)(?::?[-=?].*)?", code)):
        return "", f"\ue000{name[1]}\ue001"
    return "", unknown(code)


def fillings(text: str) -> Iterator[tuple[str, list[int]]]:
    """As many as it takes to show each branch: the text, and where each of its lines was written."""
    tree, shown = _parsed(text), set[Branch]()
    for route in [(), *_routes(tree)]:
        if route and route[-1] in shown:
            continue
        facts: Facts = {}
        for choice, number in route:
            for at, (condition, _) in enumerate(choice.branches[: number + 1]):
                _is_met(condition, at == number, facts)
        texts, lines = list[str](), list[int]()
        for piece in (each for each in _taken(tree, dict(route), facts, shown) if each.text):
            lines += [piece.line] if not texts or texts[-1].endswith("\n") else []
            texts.append(piece.text)
        yield "".join(texts), lines or [0]


def _routes(tree: list[TemplatePiece | Choice]) -> Iterator[tuple[Branch, ...]]:
    """Each branch, after those that it is nested in."""
    for choice in (each for each in tree if isinstance(each, Choice)):
        for number, (_, body) in enumerate(choice.branches):
            yield from (((choice, number), *inner) for inner in [(), *_routes(body)])


def _taken(
    tree: list[TemplatePiece | Choice], route: dict[Choice, int], facts: Facts, shown: set[Branch]
) -> Iterator[TemplatePiece]:
    """Off the `route`, a branch that was not `shown` yet is preferred, and then the first."""
    for node in tree:
        if isinstance(node, TemplatePiece):
            yield node
            continue
        wanted = route.get(node, next((at for at in range(len(node.branches)) if (node, at) not in shown), 0))
        for number, (condition, body) in enumerate(node.branches):
            if (
                number == wanted
                if node in route
                else not condition or _is_met(condition, number >= wanted, facts)
            ):
                shown.add((node, number))
                yield from _taken(body, route, facts, shown)
                break


def _is_met(condition: str, wish: bool, facts: Facts) -> bool:
    """As wished, unless an earlier condition decides it: `if a` and `if not a` never both hold."""
    plain, negations = _NEGATION.subn("", condition)
    is_negated = negations == 1 and not re.search(r"\b(?:and|or)\b|&&|\|\|", plain)
    plain = plain if is_negated else condition
    equals = _EQUALS.fullmatch(plain)
    subject, value = (equals[1] or equals[3], equals[2] or equals[4] or "") if equals else (plain, "")
    known, holds = facts.get(subject, (None, False))
    if known != value and not holds:
        known, holds = facts[subject] = value, wish != is_negated
    return (holds and known == value) != is_negated
