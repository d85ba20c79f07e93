"""A chart's files in memory, with its dependencies put where helm looks for them."""

import io
import os
import re
import tarfile
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from cronproof.inputs.origins.files import for_this_run
from cronproof.inputs.rendering.fetch import fetch_chart
from cronproof.inputs.rendering.guards import readable_starts
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.store import digest
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.untyped import Data, as_json, bytes_of, has_mark, mapping_in, searchable_text, text_at
from cronproof.support.keypaths import mappings_at

MAX_CHART_BYTES = 100 * 2**20  # Helm's own limit for an unpacked chart
_IN_LFS = b"version https://git-lfs.github.com/spec/"
_MAX_DEPENDENCY_DEPTH = 10
_OUTSIDE_SCHEMA = re.compile(
    rb'"\$(?:dynamicRef|recursiveRef|ref)"\s*:\s*"(?!#)|\\u00|"\$schema"\s*:\s*"(?!https?://json-schema\.org/)'
)
_UNUSED_YAML = re.compile(r"(?!(?:Chart|values|requirements)\.yaml$|templates/|charts/|crds/).*\.ya?ml")
_SHRINK = "list what the chart does not need in its .helmignore"
_has_mark = for_this_run(has_mark)  # each stand-in makes a copy of the chart, with one file changed


@dataclass
class Chart:
    files: dict[str, bytes] = field(default_factory=dict)  # by their paths in the chart
    paths: dict[str, str] = field(default_factory=dict)  # the same names -> files of the user's, as shown
    folders: list[str] = field(default_factory=list)  # its own and those of local dependencies
    unread: list[str] = field(default_factory=list)  # files in those that no template can read
    missing: list[tuple[Data, CannotRender]] = field(default_factory=list)  # dependencies that were left out
    aliases: dict[str, str] = field(default_factory=dict)  # a subchart's name in output -> its folder

    @cached_property
    def digest(self) -> str:
        return digest(part for name in sorted(self.files) for part in (name, self.files[name]))

    @cached_property
    def marked(self) -> dict[str, bytes]:
        """The files that can bring about a CronJob or a deployer."""
        return {name: data for name, data in self.files.items() if _has_mark(data) and name[-3:] != ".md"}

    def with_files(self, files: dict[str, bytes]) -> "Chart":
        return replace(self, files=self.files | files)

    def scope_of(self, name: str) -> tuple[str, ...]:
        """The keys under which the values of a file's subchart are given."""
        keys, above = [], ""
        while match := re.match(r"charts/([^/]+)/", name[len(above) :]):
            above += match[0]
            alias = next((each for each, place in self.aliases.items() if place == above), match[0])
            keys.append(alias.split("/")[1])
        return tuple(keys)

    def file_of(self, template: str) -> str:
        """The name in `files` of a template that helm's output names."""
        prefix = max((each for each in self.aliases if template.startswith(each)), key=len, default="")
        return self.aliases.get(prefix, "") + template[len(prefix) :]


def load_chart(renderer: Renderer, repository: Repository, path: str) -> Chart:
    """A folder or a package. Raises CannotRender."""

    def load() -> Chart:
        if not Path(path).is_dir():
            return packaged_chart(bytes_of(path, repository.shown(path)))
        return _without_outside_schemas(_from_folder(renderer, repository, path, 0))

    return renderer.once(("chart", path), load)


def remote_chart(renderer: Renderer, url: str, name: str, version: str) -> Chart:
    """Raises CannotRender."""
    return renderer.once(
        ("chart", url, name, version), lambda: packaged_chart(fetch_chart(renderer, url, name, version))
    )


def packaged_chart(package: bytes) -> Chart:
    return _without_outside_schemas(Chart(_unpacked(package, 0)))


def _without_outside_schemas(chart: Chart) -> Chart:
    """helm would follow their references over the network, or to any file."""
    for name in [name for name in chart.files if name.endswith("values.schema.json")]:
        if _OUTSIDE_SCHEMA.search(chart.files[name]):
            del chart.files[name]
    return chart


def _unpacked(package: bytes, depth: int) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    size = 0
    try:
        with tarfile.open(fileobj=io.BytesIO(package), mode="r:gz") as archive:
            for member in archive:
                parts = PurePosixPath(member.name.replace("\\", "/")).parts[1:]
                if (size := size + member.size + 512) > MAX_CHART_BYTES or depth > _MAX_DEPENDENCY_DEPTH:
                    raise _too_large()
                if (
                    member.isfile()
                    and parts
                    and ".." not in parts
                    and (content := archive.extractfile(member))
                ):
                    files["/".join(parts)] = content.read()
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise CannotRender(f"a packaged chart cannot be read: {error}", "package it again") from error
    return _with_subcharts_unpacked(files, depth)


def _with_subcharts_unpacked(files: dict[str, bytes], depth: int) -> dict[str, bytes]:
    for name in [name for name in files if re.fullmatch(r"(?:charts/[^/]+/)*charts/[^/]+\.tgz", name)]:
        files |= {
            f"{name[:-4]}/{inner}": data for inner, data in _unpacked(files.pop(name), depth + 1).items()
        }
        if sum(map(len, files.values())) > MAX_CHART_BYTES:
            raise _too_large()
    return files


def _too_large() -> CannotRender:
    return CannotRender(f"the chart is past the limit of {MAX_CHART_BYTES >> 20} MiB", _SHRINK, "environment")


def _from_folder(renderer: Renderer, repository: Repository, folder: str, depth: int) -> Chart:
    if depth > _MAX_DEPENDENCY_DEPTH:
        reason = f"its dependencies nest past the limit of {_MAX_DEPENDENCY_DEPTH} levels"
        raise CannotRender(reason, "mend the loop of file:// dependencies", "broken")
    chart, size = Chart(folders=[folder]), 0
    for name, path in _listed(repository, folder):
        chart.files[name] = bytes_of(path, repository.shown(path))
        if not repository.url:
            chart.paths[name] = repository.shown(path)
        if (size := size + len(chart.files[name])) > MAX_CHART_BYTES:
            raise _too_large()
        if not path.startswith(folder + os.sep):
            chart.folders.append(path)
    for name in [name for name in chart.files if name.endswith(".tgz")]:
        if chart.files[name].startswith(_IN_LFS):  # only its pointer, so the dependency is missing
            del chart.files[name]
    _with_subcharts_unpacked(chart.files, depth)
    readable = readable_starts(chart.files)
    # These go, so that an edit for one environment leaves the renders of the others valid.
    for name in [
        name for name in filter(_UNUSED_YAML.fullmatch, chart.files) if not name.startswith(readable)
    ]:
        del chart.files[name]
        chart.paths.pop(name, None)
        chart.unread.append(os.path.realpath(Path(folder, name)))
    if "Chart.yaml" not in chart.files:
        raise CannotRender(f"{repository.shown(folder)} has no Chart.yaml", "mend the chart's path", "broken")
    for name in ("Chart.yaml", "requirements.yaml"):
        declared = mapping_in(chart.files.get(name, b""), chart.paths.get(name, name))
        wanted = mappings_at(declared, "dependencies")
        kept = [each for each in wanted if _add_dependency(renderer, repository, chart, each, depth)]
        if len(kept) < len(wanted):
            import yaml  # every value stays text, as it does for helm: appVersion 1.10 is not 1.1

            written = yaml.load(chart.files[name], yaml.BaseLoader)
            fields = {
                key: value for key, value in written.items() if isinstance(declared.get(key), int | float)
            }
            fields.pop("deprecated", None)
            chart.files[name] = as_json(declared | fields | {"dependencies": kept}).encode()
    return chart


def _listed(repository: Repository, folder: str) -> list[tuple[str, str]]:
    """Each name in the chart with its real path. Like helm, it follows links and obeys .helmignore."""
    from pathspec import GitIgnoreSpec

    ignored = GitIgnoreSpec.from_lines([".git/"])
    if Path(ignore_file := repository.resolve(folder, ".helmignore")).is_file():
        lines = searchable_text(bytes_of(ignore_file, ".helmignore")).splitlines()
        try:
            ignored = GitIgnoreSpec.from_lines([".git/", *lines])
        except (ValueError, re.error) as error:
            raise CannotRender(f".helmignore has a bad pattern: {error}", "mend the file") from error
    found, waiting = [], [("", folder, frozenset([folder]))]
    while waiting:
        prefix, here, above = waiting.pop()
        for entry in sorted(Path(here).iterdir()):
            name = prefix + entry.name
            if not ignored.match_file(name + "/" * entry.is_dir()):
                path = repository.resolve(here, entry.name) if entry.is_symlink() else str(entry)
                if entry.is_file():
                    found.append((name, path))
                elif entry.is_dir() and path not in above:
                    waiting.append((f"{name}/", path, above | {path}))
        if len(found) + len(waiting) > 50_000:
            raise CannotRender("the chart is past the limit of 50,000 files", _SHRINK, "environment")
    return found


_declared = for_this_run(mapping_in)  # each dependency of an umbrella chart is sought among all the others


def _add_dependency(
    renderer: Renderer, repository: Repository, chart: Chart, wanted: Data, depth: int
) -> bool:
    """False if it cannot be had. A local one is read afresh, since its copy in charts/ may be stale."""
    name, url = text_at(wanted, "name"), text_at(wanted, "repository")
    present = [
        file.removesuffix("Chart.yaml")
        for file in chart.files
        if file.endswith("/Chart.yaml")
        and re.fullmatch(r"charts/[^/]+/Chart\.yaml", file)
        and _declared(chart.files[file], file).get("name") == name
    ]
    place = present[0] if present else f"charts/{re.sub(r'[^-A-Za-z0-9]', '-', name)}/"
    chart.aliases[f"charts/{text_at(wanted, 'alias') or name}/"] = place
    if url.startswith("file://"):
        path = repository.resolve(chart.folders[0], url.removeprefix("file://"))
        if not Path(path).is_dir():
            if present:
                return True
            raise CannotRender(
                f"its dependency {url} does not exist", "mend the path in Chart.yaml", "broken"
            )
        inner = renderer.once(
            ("subchart", path, depth), lambda: _from_folder(renderer, repository, path, depth + 1)
        )
    elif present or not url:
        return True
    else:
        try:
            inner = remote_chart(renderer, url, name, text_at(wanted, "version"))
        except CannotRender as error:
            chart.missing.append((wanted, error))
            return False
    for stale in [file for file in chart.files if file.startswith(place)]:
        del chart.files[stale]
        chart.paths.pop(stale, None)
    chart.files |= {place + file: data for file, data in inner.files.items()}
    chart.paths |= {place + file: shown for file, shown in inner.paths.items()}
    chart.folders += inner.folders
    chart.missing += [({}, error) for _, error in inner.missing]
    if sum(map(len, chart.files.values())) > MAX_CHART_BYTES:
        raise _too_large()
    return True
