"""Ignores, by annotation and by comment. Each needs a reason, and one that matches nothing is reported."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.types import Position
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem
from cronproof.support.keypaths import KeyPath
from cronproof.support.lazy_regex import lazy_regex

MARKER = "cronproof"
_ANNOTATION = lazy_regex(r"(?:([^./]+)\.)?ignore\.cronproof/(.*)")
_COMMENT = lazy_regex(r"(?:^|(?<=\s))#\s*cronproof:\s*ignore\b(?:\[([^\]]*)\])?[-:\s]*(.*)")


class Ignore(NamedTuple):
    rule: str
    reason: str
    annotation_path: KeyPath = ()
    container: str | None = None
    comment_position: Position | None = None
    lines: range | None = None  # what a comment covers

    @property
    def has_reason(self) -> bool:
        return self.reason.strip().lower() not in ("", "true", "false")

    def covers(self, rule: str, problem: Problem, line: int, job: CronJob) -> bool:
        if rule != self.rule or (self.lines is not None and line not in self.lines):
            return False
        return self.container is None or any(
            container.name == self.container and problem.path[: len(container.path)] == container.path
            for container in job.containers
        )


def ignores_of(job: CronJob, sourced: SourcedObject) -> list[Ignore]:
    return [*_annotation_ignores(job), *comment_ignores(sourced.document, sourced.root)]


def _annotation_ignores(job: CronJob) -> Iterator[Ignore]:
    for key, reason in job.annotations.items():
        if match := _ANNOTATION.fullmatch(key):
            yield Ignore(match[2], reason, ("metadata", "annotations", key), match[1])


def comment_ignores(document: Document, root: KeyPath) -> Iterator[Ignore]:
    """A comment covers the key on its line, or else the next key, and all that is nested under that key."""
    lines = document.lines
    for number in () if document.is_json else _lines_of(document, root):
        if MARKER not in lines[number] or not (match := _COMMENT.search(lines[number])):
            continue
        if lines[number][: match.start()].count('"') % 2:  # inside a string
            continue
        target = next((later for later in range(number, len(lines)) if _has_content(lines[later])), number)
        is_header = target != number and not any(map(_has_content, islice(lines, number)))
        covered = range(len(lines)) if is_header else _block_at(lines, target)
        for rule in (match[1] or "").split(","):
            yield Ignore(rule.strip(), match[2], comment_position=(number, match.start()), lines=covered)


def _has_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _depth(line: str) -> int:
    """A list item is deeper than a key in the same column."""
    text = line.lstrip(" ")
    return 2 * (len(line) - len(text)) + (text[:2] in ("- ", "-"))


def _block_at(lines: list[str], start: int) -> range:
    ends = (
        number
        for number in range(start + 1, len(lines))
        if _has_content(lines[number]) and _depth(lines[number]) <= _depth(lines[start])
    )
    return range(start, next(ends, len(lines)))


def _lines_of(document: Document, root: KeyPath) -> range:
    """For an item of a List, from the comments above it to those above the next."""
    lines = document.lines
    if root[:1] != ("items",):
        return range(len(lines))
    index = int(root[1])
    bounds = []
    for item in (index, index + 1):
        line = document.locate(("items", item))[0] if item < len(document.data["items"]) else len(lines)
        while 0 < line < len(lines) and lines[line - 1].lstrip().startswith("#"):
            line -= 1
        bounds.append(line)
    return range(*bounds)
