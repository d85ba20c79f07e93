"""What a script uses of bash that a smaller shell lacks."""

import re
from functools import lru_cache

from cronproof.shell.syntax import ShellError, nodes_by_type

_DASH = ("dash", "old-dash")
_ALL = (*_DASH, "busybox")
# A type of node, a pattern for the start of its text, its name, and the shells that lack it.
_FEATURES = (
    ("command", rb"set\s[^\n;]*o\s+pipefail", "`pipefail`", ("old-dash",)),
    ("command", rb"set\s[^\n;]*o\s+errtrace", "`errtrace`", _DASH),
    ("command", rb"source\s", "`source`", _DASH),
    ("command", rb"(?:IFS=\S*\s+)?read\s+(?:-r\s+)?-r?[adnst]", "this option of `read`", _DASH),
    ("command", rb"let\s", "`let`", _DASH),
    ("command", rb"trap\s.*\sERR\b", "a trap for ERR", _DASH),
    ("command", rb"trap\s.*\sSIG[A-Z]+$", "a signal's name that starts with SIG", _DASH),
    ("command", rb"\[\s[^\]]*\s==\s", "`==` in a test", _DASH),
    ("command", rb"(?:mapfile|readarray|shopt|pushd|popd)\b", "a command that only bash has", _ALL),
    ("declaration_command", rb"declare|typeset", "`declare`", _ALL),
    ("test_command", rb"\[\[", "`[[`", _DASH),
    ("function_definition", rb"function\s", "the keyword `function`", _DASH),
    ("process_substitution", rb"", "process substitution", _DASH),
    ("expansion", rb"\$\{\w+(?:/|:[ 0-9])", "a substring or replacement in `${...}`", _DASH),
    ("expansion", rb"\$\{(?:!\w|\w+[,^\[])", "this form of `${...}`", _ALL),
    ("array", rb"", "an array", _ALL),
    ("file_redirect", rb"<<<", "`<<<`", _ALL),
    ("file_redirect", rb"&>>", "`&>>`", ("busybox",)),
    ("c_style_for_statement", rb"", "`for ((`", _ALL),
    ("|&", rb"", "`|&`", _ALL),
)


@lru_cache(maxsize=256)
def first_lacking(text: str, shell: str) -> tuple[str, int] | None:
    """The first feature that the shell lacks, and its line."""
    try:
        source, nodes = nodes_by_type(text)
    except ShellError:
        return None
    uses = [
        (node.start_byte, name)
        for kind, pattern, name, shells in _FEATURES
        for node in (nodes[kind] if shell in shells else ())
        if re.match(pattern, source[node.start_byte : node.end_byte])
    ]
    return (min(uses)[1], source.count(b"\n", 0, min(uses)[0]) + 1) if uses else None
