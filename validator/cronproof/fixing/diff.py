"""A unified diff that shows no secret."""

import difflib

from cronproof.fixing.text import split_lines
from cronproof.secrets import mask, may_be_part_of_a_secret


def masked_diff(file: str, before: str, after: str) -> str:
    """With less context where a secret is near, so that it still applies unless a changed line holds one."""
    old, new = split_lines(before), split_lines(after)
    for context in (3, 1, 0):
        head_a, head_b, *lines = difflib.unified_diff(old, new, f"a/{file}", f"b/{file}", n=context)
        if not any(line[0] == " " and _may_show_secret(line[1:], before) for line in lines):
            break
    shown = [line if line[0] in "@ " else line[0] + _masked(line[1:]) for line in lines]
    ended = [line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in shown]
    return "".join((head_a, head_b, *ended))


def _masked(line: str) -> str:
    content = line.rstrip("\r\n")
    return mask(content) + line[len(content) :]


def _may_show_secret(line: str, text: str) -> bool:
    is_structure = line.strip()[:1] in ("", "#", "{", "}", "]") or line.startswith("---")
    return _masked(line) != line or (not is_structure and may_be_part_of_a_secret(line, text))
