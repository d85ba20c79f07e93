"""What some folders hold, before anything is rendered."""

import os
from pathlib import Path

from cronproof.inputs.options import LoadOptions
from cronproof.inputs.source import Source
from cronproof.inputs.walk import KUSTOMIZATION_NAMES, walk

_SNIFFED_BYTES = 2**16
_DEPLOYERS = [b"argoproj.io/v1", b"toolkit.fluxcd.io/v"]


class FileIndex:
    def __init__(self) -> None:
        self.files: list[Source] = []  # every YAML and JSON file
        self.charts: list[str] = []  # folders
        self.kustomizations: list[str] = []  # files
        self.deployers: list[Source] = []  # files that mention Argo CD's or Flux's API
        self.others: list[str] = []  # the files of tools that are not rendered here

    def add_folder(self, folder: str, name: str, options: LoadOptions) -> None:
        """`name` is the folder's in its repository."""
        skipped, prefix = 0 if folder == "." else len(folder) + 1, "" if name == "." else f"{name}/"
        for found in walk(folder, options.is_excluded, self._add_other):
            source = Source(
                found.file,
                "file",
                size=found.size,
                error=found.error,
                target=prefix + found.file[skipped:],
                processes_templates=options.discovers,
            )
            self.files.append(source)
            above, _, last = source.file.rpartition(os.sep)
            if last == "Chart.yaml":
                self.charts.append(above or ".")
            elif last in KUSTOMIZATION_NAMES:
                self.kustomizations.append(source.file)
            elif last.startswith("helmfile") or above.endswith("helmfile.d"):
                self.others.append(source.file)
            elif options.discovers and not source.error and _mentions(source.file, _DEPLOYERS):
                self.deployers.append(source)

    def add_file(self, source: Source, options: LoadOptions) -> None:
        """One that has CronJobs of its own is checked for those, and what else it deploys is not followed."""
        is_template = "templates" in (whole := os.path.abspath(source.file)) and any(  # noqa: PTH100
            each.name == "templates" and (each.parent / "Chart.yaml").is_file()
            for each in Path(whole).parents
        )
        self.files.append(
            source := source._replace(processes_templates=options.discovers, is_in_chart=is_template)
        )
        if (
            options.discovers
            and _mentions(source.file, _DEPLOYERS)
            and not _mentions(source.file, [b"batch/v1"])
        ):
            self.deployers += [] if is_template else [source]

    def drop_repeats(self) -> None:
        """Of files that several of the paths lead to."""
        for sources in (self.files, self.deployers):
            first: dict[str, Source] = {}
            for each in sources:
                first.setdefault(os.path.abspath(each.file), each)  # noqa: PTH100 (it also resolves "..")
            sources[:] = first.values()
        self.others = list(dict.fromkeys(self.others))

    def _add_other(self, path: str) -> None:
        if path.rpartition(os.sep)[2] in KUSTOMIZATION_NAMES:
            self.kustomizations.append(path)
        else:
            self.others.append(path)

    @property
    def is_plain(self) -> bool:
        return not (self.charts or self.kustomizations or self.deployers or self.others)


def _mentions(file: str, words: list[bytes]) -> bool:
    """It reads every file of the folder, so it does so in the cheapest way."""
    try:
        descriptor = os.open(file, os.O_RDONLY)
    except OSError:
        return False  # the linter will report it
    try:
        tail = b""
        while block := os.read(descriptor, _SNIFFED_BYTES):
            text = tail + (block.replace(b"\0", b"") if b"\0" in block else block)
            if any(map(text.__contains__, words)):
                return True
            if len(block) < _SNIFFED_BYTES:
                break
            tail = text[-20:]
    except OSError:
        return False
    finally:
        os.close(descriptor)
    return False
