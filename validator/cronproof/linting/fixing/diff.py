"""A unified diff that shows no secret."""

import difflib

from cronproof.secrets import redact_lines


def masked_diff(file: str, before: str, after: str) -> str:
    """With less context where a secret is near, so that it still applies unless a changed line holds one."""
    old, new = _lines(before), _lines(after)
    masked = {
        line: shown + "\n" * line.endswith("\n")
        for lines, text in ((old, before), (new, after))
        for line, shown in zip(lines, redact_lines(text), strict=False)
        if shown != line.removesuffix("\n")
    }
    for context in (3, 1, 0):
        head_a, head_b, *lines = difflib.unified_diff(old, new, f"a/{file}", f"b/{file}", n=context)
        if not any(line[0] == " " and line[1:] in masked for line in lines):
            break
    shown = [line[0] + masked.get(line[1:], line[1:]) for line in lines]
    ended = [line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in shown]
    return "".join((head_a, head_b, *ended))


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)
