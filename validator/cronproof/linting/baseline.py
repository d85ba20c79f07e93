"""Known findings, stored without lines so that they survive edits around them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from cronproof.inputs.origins.location import ANY_OBJECT
from cronproof.inputs.policies import policy_file
from cronproof.inputs.reading.types import ReadRule
from cronproof.inputs.source import Source
from cronproof.inputs.userfile import FORMAT_VERSION, UserFile
from cronproof.linting.causes import Cause, causes_of
from cronproof.linting.findings import OF_THE_MACHINE, Finding, Place, Report
from cronproof.linting.placing import place_note
from cronproof.linting.rules.notes import stale_baseline
from cronproof.linting.run import recounted
from cronproof.linting.settings import Policies
from cronproof.support.atomic import write_atomically
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import has_key
from cronproof.support.patterns import relative_to

_UNREAD = (*get_args(ReadRule), "render-error")
_FIELDS = ("file", "object", "rule", "field")
_Key = tuple[str, ...]


def can_record(finding: Finding) -> bool:
    """What is broken cannot be deployed, and what this machine lacks is not in the repository."""
    return finding.rule not in _UNREAD and (finding.rule, finding.field) != (
        "unchecked-cronjob",
        OF_THE_MACHINE,
    )


class _StoredEntry(NamedTuple):
    number: int  # in the file
    faults: Collection[str] | None  # None: any
    only: Mapping[int, int] | None = (
        None  # the findings that it stands for, by id, and the entries behind them
    )

    def excuses(self, cause: Cause) -> list[Finding]:
        findings = (each for each in cause.findings if self.only is None or id(each) in self.only)
        return [each for each in findings if self.faults is None or each.fault in self.faults]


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
        causes = causes_of(each for each in report.findings if each.severity != "note" and can_record(each))
        keys = sorted(
            (self._key(cause.first.rule, *cause.key), sorted({each.fault for each in cause.findings}))
            for cause in causes
        )
        listed = (dict(zip(_FIELDS, key, strict=True)) | {"faults": faults} for key, faults in keys)
        entries = ",".join(f"\n    {json.dumps(entry)}" for entry in listed)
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
        causes = causes_of(filter(can_record, report.findings))
        unmatched: dict[_Key, list[_StoredEntry]] = defaultdict(list)
        for key, entry in self._entries(stored, causes):
            unmatched[key].append(entry)
        excused, used = set[int](), set[int]()
        for cause in causes:
            entries = unmatched.get(self._key(cause.first.rule, *cause.key), [])
            for entry in [each for each in entries if each.excuses(cause)][:1]:
                entries.remove(entry)
                used.update([entry.number, *(entry.only or {}).values()])
                excused.update(map(id, entry.excuses(cause)))
        new = [finding for finding in report.findings if id(finding) not in excused]
        left = [index for index in range(len(stored.data["findings"])) if index not in used]
        summary = report.summary._replace(baselined=len(excused))
        return recounted(
            report._replace(findings=[*new, *self._stale(stored, left, linted, policies)], summary=summary)
        )

    def _entries(self, stored: UserFile, causes: Sequence[Cause]) -> Iterator[tuple[_Key, _StoredEntry]]:
        """An entry without `faults` is of an earlier release, and is migrated here.

        It hides any fault, and may name an object as it was rendered, or a base that a patch overrules. It
        then stands for those findings under the key of their cause.
        """
        earlier: dict[_Key, int] = {}
        for number, entry in enumerate(stored.data["findings"]):
            key = tuple(entry[field] for field in _FIELDS)
            yield key, _StoredEntry(number, entry.get("faults"))
            if "faults" not in entry:
                earlier[key] = number
        for cause in causes if earlier else ():
            named = {
                id(finding): earlier[key]
                for finding in cause.findings
                for place in ((finding.file, finding.object, finding.field), *finding.written_as)
                if finding.written_as and place[1] != ANY_OBJECT
                if (key := self._key(finding.rule, *place)) in earlier
            }
            if named:
                yield self._key(cause.first.rule, *cause.key), _StoredEntry(min(named.values()), None, named)

    def _stale(
        self, stored: UserFile, left: Iterable[int], linted: Iterable[str], policies: Policies
    ) -> Iterator[Finding]:
        files = {self._stored_name(file): file for file in linted}
        severity = policies.for_file(self.path).severities.get("stale-baseline")
        for index in left:
            file, name, _, field = key = tuple(stored.data["findings"][index][each] for each in _FIELDS)
            is_gone = not file.startswith("<") and not (self._folder / file).exists()
            policy = policies.for_file(files[file]) if file in files else None
            if severity and (message := stale_baseline.check_entry(key, policy, is_gone=is_gone)):
                at = Place(self.path, stored.line(("findings", index)))
                yield place_note("stale-baseline", severity, at, message)._replace(object=name, field=field)
