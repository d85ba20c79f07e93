"""Syntax errors that every shell refuses.

The grammar also fails on some valid scripts, so a failure alone proves nothing. An error is reported only
where one kind of repair makes the script parse, and that repair names the cause.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from cronproof.shell.syntax import ShellError, nodes_by_type

_REPAIR_BUDGET = 200_000  # characters parsed for one script
_RESERVED = {b"then", b"elif", b"else", b"fi", b"do", b"done", b"esac", b"}"}
# A test with no space inside its brackets, or an assignment with spaces.
_CRAMPED = re.compile(rb"\[[-!$\"]|\[ .*[\w\"]\]$|[A-Z][A-Z0-9_]* = ")
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "do_group")
_CLOSERS = {"fi": "if", "done": "do", "esac": "case", "}": "{", ")": "("}


@lru_cache(maxsize=256)
def syntax_error(text: str) -> str | None:
    if "<<" in text and (cause := _indented_end(text)):
        return cause
    # The grammar reads on past the end of such a string, and knows no compound command after these words.
    if re.search(
        r'`"\s+"|coproc\b(?<!\wcoproc)|time (?<!\wtime )(?:[{(]|(?:for|while|until|if|case)\b)', text
    ):
        return None
    try:
        return _stray_word(text)
    except ShellError:
        pass
    for _, (cause, repaired) in zip(range(_REPAIR_BUDGET // (len(text) + 500)), _repairs(text), strict=False):
        try:
            if not _stray_word(repaired):
                return cause
        except ShellError:
            continue
    return None


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _indented_end(text: str) -> str | None:
    """The grammar allows spaces before the word that ends a here-document. No shell does."""
    for start in re.finditer(r"""(?m)^[^#'"\n]*?(?<!<)<<(-?) ?['"\\]?(\w+)['"]?.*\n""", text[:20_000]):
        tabs, rest = "\t*" * len(start[1]), text[start.end() :]
        indented = re.search(rf"(?m)^[ \t]+{start[2]}\n\s*+\S", rest)
        proper = re.search(rf"(?m)^{tabs}{start[2]}\b", rest)
        if indented and not proper:
            line = _line(text, start.end() + indented.start())
            return f"the end of a here-document is indented on line {line}, so the rest is read as its text"
    return None


def _stray_word(text: str) -> str | None:
    """The grammar takes a misplaced `fi` for a program's name, and allows an empty branch."""
    source, nodes = nodes_by_type(text)
    kinds = ("command_name", "test_command", "command", *_BRANCHES)
    for node in sorted((node for kind in kinds for node in nodes[kind]), key=lambda node: node.start_byte):
        if node.type == "command_name" and (word := source[node.start_byte : node.end_byte]) in _RESERVED:
            cause = f"`{word.decode()}` on line {{}} belongs to nothing"
        elif node.type == "command_name" and word[:1] == b"-" and re.match(rb"--?[A-Za-z]", word):
            cause = "line {} starts with an option, so the line before it lacks a backslash at its very end"
        elif node.type in ("test_command", "command") and _CRAMPED.match(
            source, node.start_byte, node.end_byte
        ):
            cause = "a space is missing or misplaced beside `[`, `]` or `=` on line {}"
        elif node.type in _BRANCHES and re.search(
            r"(?:then|else|do) (?:fi|done|el\w+_clause|$)",
            " ".join(child.type for child in node.children if child.type != "comment") + " ",
        ):
            cause = "the block that starts on line {} has an empty branch"
        else:
            continue
        return cause.replace("{}", str(source.count(b"\n", 0, node.start_byte) + 1))
    return None


def _repairs(text: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(r"(?<![\\\s])[ \t]*+\n\s*+(?=&&|\|)", text):
        cause = f"line {_line(text, match.end())} starts with an operator, which belongs on the line before"
        yield cause, re.sub(r"(?<![\\\s])[ \t]*+\n\s*+(?=&&|\|)", " ", text)
        break
    if text.rstrip().endswith(("&&", "|")):
        yield "it ends with an operator", f"{text} :"
    ends = [
        len(text),
        *(match.start() for match in re.finditer(r"(?<=[\s;])(?:done|fi|esac|\})(?!\w)|(?<=;;)", text)),
    ]
    for closer, opener in _CLOSERS.items():
        if _count(opener, text) > _count(closer, text):
            for end in ends:
                yield (
                    f"a `{opener}` has no `{closer}`".replace("a `if", "an `if"),
                    (f"{text[:end]}\n{closer}\n{text[end:]}"),
                )
    code = re.sub(r"(?m)^[ \t]*#.*", "", text)
    if _count("if", code) > _count("fi", code) + 1:
        yield "several `if`s have no `fi`", _with_each_if_closed(code)
    for word, openers in (("then", ("if", "elif")), ("do", ("for", "while", "until"))):
        if sum(_count(opener, text) for opener in openers) > _count(word, text):
            for match in re.finditer(rf"(?<![^\s;])({'|'.join(openers)}) [^;\n]*", text):
                cause = f"the `{match[1]}` on line {_line(text, match.start())} has no `{word}`"
                yield cause, f"{text[: match.end()]}; {word} {text[match.end() :].lstrip(';')}"
    joined = r"(?<=[^\s;&]) +(?=(?:then|do|else|fi|done)(?:\s|;|$))"
    for match in re.finditer(joined, text):
        cause = f"a `;` or a line break is missing before a keyword on line {_line(text, match.start())}"
        yield cause, f"{text[: match.start()]};{text[match.start() :]}"
    if re.search(joined, text):
        yield "a `;` or a line break is missing before its keywords", re.sub(joined, "; ", text)
    for quote in "\"'`":
        if len(re.findall(rf"(?<!\\){quote}", text)) % 2:
            for line in re.finditer(r".+", text):
                if line[0].count(quote) % 2 and not line[0].lstrip().startswith("#"):
                    cause = f"a {quote} on line {_line(text, line.start())} is never closed"
                    at = line.start() + line[0].rindex(quote)
                    yield cause, text[:at] + text[at + 1 :]
    for match in re.finditer(r"\$\([^()\n]*$|\$\{[^{}\n]*$", text, re.MULTILINE):
        cause = f"a `{match[0][:2]}` on line {_line(text, match.start())} is never closed"
        yield cause, text[: match.start()] + text[match.start() + 2 :]


def _with_each_if_closed(text: str) -> str:
    """At the end of the loop that holds it, or else of the script."""
    parts: list[str] = []
    start, unclosed = 0, [0]  # a count for the script, and one for each open loop
    for match in re.finditer(_keyword("(if|fi|do|done)"), text):
        if match[1] == "do":
            unclosed.append(0)
        elif match[1] != "done":
            unclosed[-1] += 1 if match[1] == "if" else -1
        elif unclosed[1:]:
            parts += text[start : match.start(1)], "fi\n" * unclosed.pop()
            start = match.start(1)
    return "".join((*parts, text[start:], "\nfi" * unclosed[-1]))


def _keyword(pattern: str) -> str:
    """Where it could be one."""
    return rf"(?m)(?:^|[;&|(){{]|(?<=\bthen) |(?<=\bdo) |(?<=\belse) )[ \t]*{pattern}(?![-\w=])"


def _count(word: str, text: str) -> int:
    return len(re.findall(_keyword(word), text)) if word.isalpha() else text.count(word)
