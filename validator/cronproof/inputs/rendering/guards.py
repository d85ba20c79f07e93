"""Tell from a chart's templates alone what can make no CronJob, so that helm need not render it.

Most releases of a shared chart have no CronJob: its template stands inside `range .Values.jobs`, and the list
is empty. Whatever is less plain than that counts as "it may".
"""

import re
from collections.abc import Mapping

from cronproof.inputs.untyped import MARK, without_comments

ValuesPath = tuple[str, ...]

_ACTION = re.compile(
    rb"""\{\{-?\s*((?:/\*.*?\*/|"(?:[^"\\]|\\.)*+"|`[^`]*+`|[^}"`]|\}(?!\}))*?)\s*-?\}\}""", re.S
)
_GUARD = re.compile(rb"(?:if|with|range)\s+(?:\$\w+\s*(?:,\s*\$\w+\s*)?:=\s*)?(\$?)\.Values((?:\.\w+)+)")
_NEEDS_ITS_NEIGHBOURS = re.compile(rb"CronJob|jobTemplate|fluxcd|\bdefine\b|\.Template\b|/templates/")
_FILES_USE = re.compile(rb'\.Files\b(?:\.\w+ +(?:\(printf +)?"([-\w./]*))?')
_READ_BY_HELM = ("Chart.", "values.", "requirements.", "templates/", "charts/")
_CHANGES_VALUES = re.compile(rb"\{\{[^}]*\b(?:set|(?:must)?[mM]erge(?:Overwrite)?)\s|\$\s*:?=")


def guards_of(files: Mapping[str, bytes], marked: Mapping[str, bytes]) -> list[list[ValuesPath]] | None:
    """For each place that can make a CronJob, the values that must all be set for it. None if unsure."""
    if any(not name.startswith("templates/") for name in marked):
        return None
    if marked and any(
        name.startswith("charts/") or _CHANGES_VALUES.search(data) for name, data in files.items()
    ):
        return None
    return [guards for text in marked.values() for guards in _guards_in(without_comments(text))]


def without_bystanders(files: Mapping[str, bytes], marked: Mapping[str, bytes]) -> dict[str, bytes] | None:
    """A chart that only makes Argo CD Applications, less the templates that cannot affect those, or None."""
    is_plain = all(re.fullmatch(r"templates/(?:.*/)?[^_/][^/]*", name) for name in marked)
    if not is_plain or any(_NEEDS_ITS_NEIGHBOURS.search(without_comments(data)) for data in marked.values()):
        return None
    bystanders = {
        name
        for name, data in files.items()
        if name.startswith("templates/") and name not in marked and b"define" not in data
    }
    if not bystanders or any(_CHANGES_VALUES.search(files[name]) for name in bystanders):
        return None
    kept = {name: data for name, data in files.items() if name not in bystanders}
    # helm takes seconds over a megabyte of files, such as dashboards, even if nothing reads them.
    wanted = _READ_BY_HELM + readable_starts(kept)
    return {name: data for name, data in kept.items() if name.startswith(wanted)}


def readable_starts(files: Mapping[str, bytes]) -> tuple[str, ...]:
    """How the names that `.Files` is asked for start. A name that is not spelled out gives an empty start."""
    return tuple(
        start.decode() for data in files.values() if b".Files" in data for start in _FILES_USE.findall(data)
    )


def _guards_in(text: bytes) -> list[list[ValuesPath]]:
    found = []
    blocks: list[tuple[bytes, ValuesPath | None]] = []
    marks = [mark.start() for mark in MARK.finditer(text)]
    for action in (*_ACTION.finditer(text), None):
        if marks and marks[0] < (action.end() if action else len(text)):
            marks = [at for at in marks if action and at >= action.end()]
            is_called = any(keyword in (b"define", b"block") for keyword, _ in blocks)
            found.append([] if is_called else [path for _, path in blocks if path])
        if not action:
            break
        keyword = re.split(rb"\W", action[1], maxsplit=1)[0]
        if keyword in (b"if", b"with", b"range", b"define", b"block"):
            guard = _GUARD.fullmatch(action[1])
            is_from_root = guard and (guard[1] or all(outer == b"if" for outer, _ in blocks))
            blocks.append(
                (keyword, tuple(guard[2].decode().split(".")[1:]) if guard and is_from_root else None)
            )
        elif keyword in (b"else", b"end") and blocks:
            blocks[-1:] = [(b"else", None)] if keyword == b"else" else []
    return found
