"""Comments, from the input to the values, each beside what it describes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from cronproof.adopt.importing.original import Comment
from cronproof.inputs.reading.exact import LOADER
from cronproof.secrets import redact
from cronproof.secrets.known import KnownValues
from cronproof.support.terminal import printable

_KEY = re.compile(r"""[- ]*(?:name: *["']?([-\w.]+)|["']?([-\w./]+)["']?:)""")
_SWITCHED_OFF = re.compile(r"#+\s*(?:- |[a-z][-\w./]*:(?: +\S+ *| +[\[{\"'].*)?$)")  # YAML, not prose
_OF_THE_WHOLE_JOB = {"apiVersion", "kind", "metadata", "spec", "jobTemplate", "template", "containers"}


def comments_in_manifest(text: str) -> Iterator[Comment]:
    """Each describes the key on its own line, or else on the next line that has one."""
    try:
        scalars = [token for token in yaml.scan(text, LOADER) if isinstance(token, yaml.ScalarToken)]
    except yaml.YAMLError:  # JSON that is not YAML has no comments
        return
    starts = [0, *(token.end_mark.index for token in scalars)]
    for start, end in zip(starts, [*(token.start_mark.index for token in scalars), len(text)], strict=True):
        for comment in re.compile("#.*").finditer(text, start, end):
            line = text[text.rfind("\n", 0, comment.start()) + 1 : comment.start()]
            key = _KEY.match(line if line.strip() else text[text.rfind("\n", 0, end) + 1 :][:300])
            name = key[1] or key[2] if key else ""
            if not _SWITCHED_OFF.match(comment[0]):
                yield Comment("" if name in _OF_THE_WHOLE_JOB else name, comment[0].rstrip())


def with_comments(values: str, comments: Mapping[str, Sequence[Comment]], known: KnownValues) -> str:
    """`comments` are by the CronJob's name. One whose key the values lack goes above its job."""
    top = _entries(yaml.compose(values, LOADER))
    shared = _keys_in(top["defaults"][1]) if "defaults" in top else {}
    above: dict[int, list[str]] = {}
    for name, (key, job) in _entries(top["jobs"][1]).items():
        name = override[1].value if (override := _entries(job).get("fullnameOverride")) else name
        keys = shared | _keys_in(job)
        by_line: dict[int, list[str]] = {}
        for comment in comments.get(name, ()):
            by_line.setdefault(keys.get(comment.key, key.start_mark.line), []).append(comment.text)
        for line, texts in by_line.items():
            above[line] = [*above.get(line, ()), *(each for each in texts if each not in above.get(line, ()))]
    lines = values.split("\n")
    for number in sorted(above, reverse=True):
        indent = " " * (len(lines[number]) - len(lines[number].lstrip()))
        shown = redact("\n".join(above[number]), known).split("\n")
        lines[number:number] = [f"{indent}#{printable(each.removeprefix('#'))}" for each in shown]
    return "\n".join(lines)


def _entries(mapping: Any) -> dict[str, tuple[Any, Any]]:
    return {key.value: (key, value) for key, value in mapping.value}


def _keys_in(mapping: Any) -> dict[str, int]:
    """The line of each key at any depth. The shallowest of a name wins."""
    lines: dict[str, int] = {}
    for _, value in mapping.value:
        lines |= _keys_in(value) if isinstance(value, yaml.MappingNode) else {}
    return lines | {key.value: key.start_mark.line for key, _ in mapping.value}
