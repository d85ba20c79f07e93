"""Tell from a chart's templates alone what can make no CronJob, so that helm need not render it.

Most releases of a shared chart have no CronJob: its template stands inside `range .Values.jobs`, and the list
is empty. Whatever is less plain than that counts as "it may".
"""

import re
from collections.abc import Mapping

from cronproof.inputs.rendering.actions import ValuesPath, clauses_around, path_of
from cronproof.inputs.untyped import MARK, without_comments

_GUARD = re.compile(rb"(?:\$\w+\s*(?:,\s*\$\w+\s*)?:=\s*)?(\$?)\.Values((?:\.\w+)+)")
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
    texts = map(without_comments, marked.values())
    return [_guards_at(text, mark.start()) for text in texts for mark in MARK.finditer(text)]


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


def _guards_at(text: bytes, offset: int) -> list[ValuesPath]:
    paths, is_dot_the_root = [], True
    for clause in clauses_around(text, offset):
        if clause.keyword in (b"define", b"block"):
            return []
        guard = _GUARD.fullmatch(clause.expression)
        if guard and clause.must_hold and (guard[1] or is_dot_the_root):
            paths.append(path_of(guard[2]))
        is_dot_the_root &= clause.keyword == b"if"
    return paths
