"""Lint rendered targets cheaply: read only what can bear on a CronJob, and remember the findings.

A discovered target is judged alone, so its findings follow from its output, the files they are traced to,
the settings, the day and cronproof itself. They are kept under a digest of all those.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tzdata

from cronproof.inputs.origins.files import for_this_run, text_of
from cronproof.inputs.policies import POLICIES
from cronproof.inputs.rendering.store import Store, digest
from cronproof.inputs.source import Source, Unit
from cronproof.linting.batch import BatchResult
from cronproof.linting.findings import Finding, Place
from cronproof.linting.settings import Policies

_KIND = re.compile(r"kind(?<![^\n]kind): *[\"']?(\w*)")  # at the start of a line
_MAY_HOLD = re.compile(r"(?i)cron|job|list")  # a botched kind too


class RenderedTarget:
    def __init__(self, unit: Unit, policies: Policies, store: Store) -> None:
        self._store = store
        wanted = {kind.partition(".")[0] for kind in policies.kinds}
        kinds = [_KIND.findall(source.read()) for source in unit.sources]
        holds = [
            bool(not own or _MAY_HOLD.search(" ".join(own))) and source.may_hold_cronjob
            for source, own in zip(unit.sources, kinds, strict=True)
        ]
        self.sources: list[Source] = []
        self.passed_over = 0  # objects that are only counted
        for source, own, holds_one in zip(unit.sources, kinds, holds, strict=True):
            if holds_one or (any(holds) and not (own and wanted.isdisjoint(own))):
                self.sources.append(source)
            else:
                self.passed_over += len(own)
        # Even a digest would confirm a guess at a Secret's value.
        may_be_kept = self.sources and not any("Secret" in own for own in kinds)
        self._key = _key(self.sources, policies) if may_be_kept else ""

    def remembered(self) -> BatchResult | None:
        if not self.sources:
            return BatchResult([], Counter(), [], set())
        if not (entry := self._key and self._store.get(self._key)):
            return None
        findings = list(map(_finding, entry["findings"]))
        return BatchResult(findings, Counter(entry["counts"]), [], set(map(tuple, entry["needed_ignores"])))

    def remember(self, result: BatchResult) -> None:
        if not self._key:
            return
        needed = list(result.needed_ignores)
        self._store.put(
            self._key, {"findings": result.findings, "counts": result.counts, "needed_ignores": needed}
        )


def _finding(fields: list[Any]) -> Finding:
    """JSON has made lists of its tuples."""
    found = Finding(*fields)
    written_as = tuple((file, name, field) for file, name, field in found.written_as)
    part_of = found.part_of and (found.part_of[0], found.part_of[1])
    return found._replace(source=Place(*found.source), written_as=written_as, part_of=part_of)


def _key(sources: Sequence[Source], policies: Policies) -> str:
    settings = policies.settings._replace(now=policies.settings.now // 86400)
    files = sorted({file for source in sources if source.origin for file in source.origin.traced_files()})
    described = [source._replace(text=None, lookups={}) for source in sources]
    as_text = json.dumps([settings, str(Path.cwd()), described, files], default=sorted)
    return digest([_own_version(), as_text, *map(_content, files), *(source.read() for source in sources)])


@for_this_run
def _content(file: str) -> str:
    return digest([text_of(file).text])


@for_this_run
def _own_version() -> str:
    """It changes with any of cronproof's files, since a checkout's version number does not."""
    stamps = [
        f"{name} {(status := Path(folder, name).stat()).st_mtime_ns} {status.st_size}"
        for top in (Path(__file__).parents[1], POLICIES)
        for folder, _, names in sorted(os.walk(top))
        for name in sorted(names)
        if not folder.endswith("__pycache__")
    ]
    return digest([tzdata.__version__, *stamps])
