"""The targets that some paths feed, and the files below them in which a digest may be written."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cronproof.adopt.importing.chart import CHART, values_schema
from cronproof.editing.files import EditableFile
from cronproof.editing.proof import Proof, all_targets_around, files_of, named_targets
from cronproof.editing.text import CannotEdit
from cronproof.inputs.options import HelmOptions, LoadOptions
from cronproof.inputs.repository import is_within, with_folders_above
from cronproof.inputs.source import Unit
from cronproof.inputs.walk import KUSTOMIZATION_NAMES, walk
from cronproof.support.errors import CronproofError

ABOUT_JOBS = re.compile(r"(?i)cron|\bschedule\b|builtinJobs")
_OWN_CHART = "cronproof's chart with "


class Search:
    def __init__(self, paths: Sequence[str], options: LoadOptions) -> None:
        """Raises CronproofError."""
        named = [*paths, *options.helm.values]
        self.files = list(_files(named, options))
        self._named = [os.path.realpath(path) for path in named]
        read = with_folders_above(os.path.realpath(file.path) for file in self.files)
        # A target with no CronJob may read the same values, and be harmed by a digest.
        self._options = options._replace(is_needed_whole=lambda inputs: not read.isdisjoint(inputs))
        self._load = all_targets_around(paths, self._options)
        units = self._load()
        rendered = {path for unit in units for path in unit.inputs}
        self.strays = [file for file in self.files if self._is_stray_values(file, rendered)]
        self._for_own_chart = [file for file in self.strays if _suits_own_chart(file)]
        self.proof = Proof(lambda: self._load() + self._own_chart_targets())

    def covers(self, unit: Unit) -> bool:
        """Whether one of the named paths feeds it."""
        fed = [os.path.realpath(path) for path in files_of(unit)]
        return any(
            is_within(path, named) or (is_within(named, path) and named not in unit.unread)
            for path in fed
            for named in self._named
        )

    def keeps_digest_keys(self, file: EditableFile) -> bool:
        """False for a chart that refuses a digest apart from its tag, as cronproof's does."""
        may_be_foreign = file in self.strays and not re.search("(?m)^(jobs|builtinJobs):", file.text)
        return may_be_foreign or "digest" not in self.proof.before.failure_with(file.path)

    def is_guessed(self, unit: Unit) -> bool:
        """Whether it only tries some values on cronproof's chart."""
        return unit.name.startswith(_OWN_CHART)

    def _is_stray_values(self, file: EditableFile, rendered: set[str]) -> bool:
        """Values of a job, for a chart that is not in view."""
        real, data = os.path.realpath(file.path), [each.document.data for each in file.passages]
        is_values = len(data) == 1 and isinstance(data[0], dict) and "apiVersion" not in data[0]
        is_wanted = real in self._named or ("values" in file.path.lower() and ABOUT_JOBS.search(file.text))
        is_read = real in rendered or (
            Path(real).name == "values.yaml" and str(Path(real).parent) in rendered
        )
        is_other = Path(real).name in (*KUSTOMIZATION_NAMES, "values.schema.json")
        return bool(is_values and is_wanted and not is_read and not is_other)

    def _own_chart_targets(self) -> list[Unit]:
        units: list[Unit] = []
        for file in self._for_own_chart:
            base = os.path.join(os.path.dirname(file.path), "values.yaml")  # noqa: PTH118, PTH120
            layers = [path for path in dict.fromkeys((base, file.path)) if Path(path).is_file()]
            options = self._options._replace(helm=HelmOptions(layers), is_excluded=None)
            found = named_targets([str(CHART)], options)
            units += (unit._replace(name=_OWN_CHART + file.path) for unit in found)
        return units


def _suits_own_chart(file: EditableFile) -> bool:
    """cronproof's chart is seldom in the repository of its values, but it comes with the command."""
    return bool(file.passages[0].document.data.keys() <= values_schema()["properties"].keys())


def _files(paths: Sequence[str], options: LoadOptions) -> Iterator[EditableFile]:
    found: dict[str, str] = {}
    for path in paths:
        if Path(path).is_dir():
            below = [source.file for source in walk(path, options.is_excluded) if not source.error]
        elif Path(path).is_file():
            below = [] if options.is_excluded and options.is_excluded(path) else [path]
        else:
            raise CronproofError(f"cannot open {path}: there is no such file or folder")
        for name in below:
            found.setdefault(os.path.realpath(name), name)
    for path in found.values():
        with suppress(CannotEdit):  # if it holds a CronJob, its target is reported
            if re.search("(?i)image|tag", (file := EditableFile(path, paths)).text):
                yield file
