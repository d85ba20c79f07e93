"""What some folders hold, before anything is rendered."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from cronproof.inputs.census import Definition, definitions_in, may_define
from cronproof.inputs.foreign import ARCHIVE, is_foreign, is_prose_or_binary, retired_folder
from cronproof.inputs.options import LoadOptions
from cronproof.inputs.reading.text import read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.repository import Repository
from cronproof.inputs.source import Deployment, Source
from cronproof.inputs.targets.scripts import Scripts
from cronproof.inputs.untyped import as_utf8, searchable_text
from cronproof.inputs.walk import KUSTOMIZATION_NAMES, MANIFEST_SUFFIXES, walk
from cronproof.secrets.known import has_secret
from cronproof.support.lazy_regex import lazy_regex

_SNIFFED_BYTES = 2**16
# `{{`, `{%`, `%{`, `<%` and ytt's `: #@ `. A pattern that starts with one rare byte is found soonest.
_TEMPLATE_TAGS = tuple(map(lazy_regex, (rb"\{(?:[{%]|(?<=%\{))", rb"%(?<=<%)", rb"#(?<=: #)@ ")))
_LEADING_VARIABLE = lazy_regex(rb"\n *+\$\{")
_JOB_THAT_ARCHIVES = lazy_regex(rb"(?m)^  name(?:space)?: .*archiv")
_DEPLOYER_KIND = lazy_regex(rb"(?m)^kind: *(?:Application|Kustomization|HelmRelease)")


class FileIndex:
    """Apart from `excluded` and `set_aside`, it has nothing that is excluded, vendored or test data."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.files: list[Source] = []  # every YAML and JSON file
        self.charts: list[str] = []  # folders
        self.kustomizations: list[str] = []  # files
        self.deployers: list[Source] = []  # files that mention Argo CD's or Flux's API
        self.others: list[str] = []  # files of other kinds, and Helmfile's
        self.templates: list[str] = []  # YAML files with a definition, and with what may be a template's tag
        self.definitions: list[Definition] = []
        self.hints: list[Definition] = []  # these count only if they turn out to be a chart's values
        self.excluded: list[Definition] = []
        self.set_aside: list[Definition] = []  # in vendored code, test data and retired folders
        self.retired: set[str] = set()  # the files that are set aside for a folder such as `old/`
        self.outside: list[str] = []  # links that lead out of the repository
        self.without_secrets: set[str] = set()  # files that need not be read again in search of one
        self.scripts = Scripts()

    def add_folder(self, folder: str, name: str, options: LoadOptions) -> None:
        """`name` is the folder's in its repository."""
        skipped, prefix = 0 if folder == "." else len(folder) + 1, "" if name == "." else f"{name}/"
        is_excluded = options.is_excluded or (lambda path: False)
        retired: list[tuple[str, Callable[[], None]]] = []  # these wait until every script has been read

        def leave_out(file: str, definitions: list[Definition]) -> None:
            definitions += (each for each in _definitions(file, _content(file)) if each.form != "hint")

        def sort(file: str, add: Callable[[], None]) -> None:
            if is_excluded(file):
                leave_out(file, self.excluded)
            elif not prefix and file.startswith(ARCHIVE + os.sep, skipped) and not is_foreign(file, folder):
                retired.append((file, add))
            elif not is_foreign(file, folder):
                add()
            elif retired_folder(file[skipped:]):
                retired.append((file, add))
            else:
                leave_out(file, self.set_aside)

        def add_other(file: str) -> None:
            if not is_prose_or_binary(file):
                sort(file, partial(self._add_other, file))

        def add_outside(link: str) -> None:
            self.outside += [] if is_excluded(link) or is_foreign(link, folder) else [link]

        for found in walk(folder, None, add_other, top=self._repository.root, on_outside=add_outside):
            if not (found.error and (is_excluded(found.file) or is_foreign(found.file, folder))):
                deployment = Deployment(prefix + found.file[skipped:])
                source = Source(found.file, "file", size=found.size, error=found.error, deployment=deployment)
                sort(found.file, partial(self._add_manifest, source, options))
        in_use = self.scripts.retired_in_use() if retired else []
        archived = (file for file, _ in retired if file.startswith(ARCHIVE + os.sep, skipped))
        if not self.deployers or any(_JOB_THAT_ARCHIVES.search(_content(file)) for file in archived):
            in_use.append(f"/{ARCHIVE}/*")
        for file, add in retired:
            if any(fnmatchcase(f"/{prefix}{file[skipped:]}", each) for each in in_use):
                add()
            else:
                self.retired.add(file)
                leave_out(file, self.set_aside)

    def _add_other(self, file: str) -> None:
        is_kustomization = file.rpartition(os.sep)[2] in KUSTOMIZATION_NAMES
        (self.kustomizations if is_kustomization else self.others).append(file)
        self._count(file)

    def _add_manifest(self, source: Source, options: LoadOptions) -> None:
        self.files.append(source)
        count = len(self.definitions)
        data = b"" if source.error else self._count(source.file)
        if len(self.definitions) > count and _has_template_tag(data):
            self.templates.append(source.file)
        above, _, last = source.file.rpartition(os.sep)
        if last == "Chart.yaml":
            self.charts.append(above or ".")
        elif last in KUSTOMIZATION_NAMES:
            self.kustomizations.append(source.file)
        elif last.startswith("helmfile") or data.startswith(b"releases:") or b"\nreleases:" in data:
            self.others.append(source.file)
        elif options.discovers and _names_deployer(data):
            self.deployers.append(source)

    def add_file(self, source: Source, options: LoadOptions) -> None:
        """One that has CronJobs of its own is checked for those, and what else it deploys is not followed."""
        if options.discovers and source.file.endswith((".tf", ".tofu", ".tfvars")):  # read with its module
            for file in map(str, sorted(Path(source.file).parent.glob("*.t[fo]*"))):
                if file not in self.others and self._repository.holds(file) and Path(file).is_file():
                    self.others.append(file)
                    self._count(file)
            return
        self.files.append(source)
        data = self._count(source.file)
        if options.discovers and not source.file.lower().endswith(MANIFEST_SUFFIXES):
            self.others += [source.file] if _has_template_tag(data) else []
        if options.discovers and _names_deployer(data) and b"batch/v1" not in data:
            self.deployers += [] if self.is_chart_template(source.file) else [source]

    def _count(self, file: str) -> bytes:
        data = _content(file)
        definitions = _definitions(file, data)
        for each in definitions:
            (self.hints if each.form == "hint" else self.definitions).append(each)
        if data and not (b"ecret" in data and has_secret(searchable_text(data))):
            self.without_secrets.add(file)
        # What a CronJob runs does not say how the repository is deployed, but a script may hold a manifest.
        if not (definitions and definitions[0].form == "manifest" and file.endswith(MANIFEST_SUFFIXES)):
            self.scripts.add(data)
        return data

    def drop_repeats(self) -> None:
        """Of files that several of the paths lead to."""
        for sources in (self.files, self.deployers):
            first: dict[str, Source] = {}
            for each in sources:
                first.setdefault(os.path.abspath(each.file), each)  # noqa: PTH100 (it also resolves "..")
            sources[:] = first.values()
        self.others = list(dict.fromkeys(self.others))
        self.definitions, self.hints = list(dict.fromkeys(self.definitions)), list(dict.fromkeys(self.hints))

    @staticmethod
    def is_chart_template(file: str) -> bool:
        return "templates" in (whole := os.path.abspath(file)) and any(  # noqa: PTH100
            each.name == "templates" and (each.parent / "Chart.yaml").is_file()
            for each in Path(whole).parents
        )

    @property
    def is_plain(self) -> bool:
        """Whether reading the YAML and JSON files one by one accounts for all."""
        has_tools = self.charts or self.kustomizations or self.deployers or self.others or self.templates
        return not has_tools and all(each.form == "manifest" for each in self.definitions)


def _has_template_tag(data: bytes) -> bool:
    if not any(map(data.__contains__, b"{%#")):
        return False
    return any(tag.search(data) for tag in _TEMPLATE_TAGS) or bool(
        b"${" in data and _LEADING_VARIABLE.search(b"\n" + data)
    )


def _names_deployer(data: bytes) -> bool:
    if b"argoproj.io/v1" in data or b"toolkit.fluxcd.io/v" in data:
        return True
    return (b"repoURL:" in data or b"sourceRef:" in data) and bool(_DEPLOYER_KIND.search(data))


def _definitions(file: str, data: bytes) -> list[Definition]:
    return sorted(definitions_in(file, searchable_text(data))) if may_define(data) else []


def _content(file: str) -> bytes:
    """Empty for a program or an archive. Every file is read, so it is done in the cheapest way."""
    try:
        descriptor = os.open(file, os.O_RDONLY)
        try:
            data = os.read(descriptor, _SNIFFED_BYTES)
        finally:
            os.close(descriptor)
        if b"\0\0\0\0" in data:
            return b""
        data = data if len(data) < _SNIFFED_BYTES else read_bytes(file)
    except (OSError, ReadError):
        return b""  # if it is a manifest, the linter will report it
    return as_utf8(data)
