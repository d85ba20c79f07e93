"""Known findings, stored without lines so that they survive edits around them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import get_args

from cronproof.inputs.origins.location import ANY_OBJECT
from cronproof.inputs.policies import policy_file
from cronproof.inputs.reading.types import ReadRule
from cronproof.inputs.source import Source
from cronproof.inputs.userfile import FORMAT_VERSION, UserFile
from cronproof.linting.causes import causes_of
from cronproof.linting.findings import Finding, Place, Report
from cronproof.linting.placing import place_note
from cronproof.linting.rules.notes import stale_baseline
from cronproof.linting.run import recounted
from cronproof.linting.settings import Policies
from cronproof.support.atomic import write_atomically
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import has_key
from cronproof.support.patterns import relative_to

# To excuse one of these would leave the file's CronJobs unchecked for good.
UNREAD = get_args(ReadRule)
_FIELDS = ("file", "object", "rule", "field")
_Key = tuple[str, ...]


class Baseline:
    """Paths in it are relative to its own folder, so that it works from any other."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._folder = Path(path).absolute().parent
        self._stored_name = cache(self._name_in_baseline)

    def _name_in_baseline(self, file: str) -> str:
        return file if file.startswith("<") else relative_to(file, str(self._folder))

    def _key(self, rule: str, file: str, name: str, field: str) -> _Key:
        return self._stored_name(file), name, rule, field

    def write(self, report: Report) -> int:
        """An entry for each cause, so that one more CronJob from the same template is no new finding."""
        known = (found for found in report.findings if found.severity != "note" and found.rule not in UNREAD)
        keys = sorted(self._key(cause.first.rule, *cause.key) for cause in causes_of(known))
        entries = ",".join(f"\n    {json.dumps(dict(zip(_FIELDS, key, strict=True)))}" for key in keys)
        text = f'{{\n  "version": {FORMAT_VERSION},\n  "findings": [{entries}\n  ]\n}}\n'
        try:
            write_atomically(self.path, text.encode())
        except OSError as error:
            raise CronproofError(f"cannot write {self.path}: {error.strerror}") from error
        return len(keys)

    def check_replaceable(self) -> None:
        """`--write-baseline k8s/*.yaml` must not destroy the first manifest."""
        path = Path(self.path)
        if path.is_file() and path.stat().st_size:
            documents = list(Source(self.path, "file").documents())
            if not (documents and has_key(documents[0].data, "findings")):
                raise CronproofError(
                    f"{self.path} exists and is not a baseline; name another file, or delete it"
                )

    def read(self) -> UserFile:
        return UserFile(self.path, policy_file("schemas/baseline.json"))

    def subtract(self, stored: UserFile, report: Report, linted: Iterable[str], policies: Policies) -> Report:
        """Each entry excuses one cause. Those left over are noted, if their file is gone or `linted`."""
        unmatched: dict[_Key, list[int]] = defaultdict(list)
        for index, entry in enumerate(stored.data["findings"]):
            unmatched[tuple(entry[field] for field in _FIELDS)].append(index)
        known, shared = set(unmatched), set()
        excused: set[int] = set()
        for cause in causes_of(report.findings):
            if indexes := unmatched.get(self._key(cause.first.rule, *cause.key)):
                indexes.pop()
                excused.update(map(id, cause.findings))
            # An entry may also name the object as it was rendered, or a base that a patch overrules.
            for finding in (each for each in cause.findings if each.written_as):
                places = ((finding.file, finding.object, finding.field), *finding.written_as)
                keys = known.intersection(
                    self._key(finding.rule, *each) for each in places if each[1] != ANY_OBJECT
                )
                shared |= keys
                excused.update([id(finding)] if keys else [])
        new = [finding for finding in report.findings if id(finding) not in excused]
        left = {key: indexes for key, indexes in unmatched.items() if key not in shared}
        summary = report.summary._replace(baselined=len(excused))
        return recounted([*new, *self._stale(stored, left, linted, policies)], summary)

    def _stale(
        self, stored: UserFile, left: dict[_Key, list[int]], linted: Iterable[str], policies: Policies
    ) -> Iterator[Finding]:
        files = {self._stored_name(file): file for file in linted}
        severity = policies.for_file(self.path).severities.get("stale-baseline")
        for key, indexes in left.items():
            file, name, _, field = key
            is_gone = not file.startswith("<") and not (self._folder / file).exists()
            policy = policies.for_file(files[file]) if file in files else None
            if severity and (message := stale_baseline.check_entry(key, policy, is_gone=is_gone)):
                for index in indexes:
                    at = Place(self.path, stored.line(("findings", index)))
                    yield place_note("stale-baseline", severity, at, message)._replace(
                        object=name, field=field
                    )
