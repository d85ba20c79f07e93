"""A chart's environment files, recognised by their keys wherever they lie."""

import fnmatch
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, product
from pathlib import Path

from cronproof.inputs.origins.files import for_this_run, real_path, text_of
from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.rendering.actions import VALUE, path_of
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.repository import folders_above, is_within
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.untyped import searchable_text
from cronproof.support.keypaths import mapping_at

_Keys = set[tuple[str, ...]]

# Helm's and chart-testing's own conventions, which need no other evidence.
_CONVENTIONAL = re.compile(r"values[-._](?!schema\.)[^/]+\.ya?ml|ci/[^/]+-values\.ya?ml")
_NO_VALUES = re.compile(
    r"(?:^|/)(?:templates|crds|\.github)/|(?:^|/)(?:Chart|requirements|\.[^/]*|helmfile[^/]*|(?:docker-)?compose[^/]*)\.ya?ml$"
)
_OBJECT = re.compile(r'^"?apiVersion"?:', re.MULTILINE)
_KEY = re.compile(r"""^( *)["']?([\w][-\w./]*)["']?:(?=\s|$)""", re.MULTILINE)
# A mapping in braces at the first two levels, or a file that is indented throughout.
_UNUSUAL_STYLE = re.compile(r"(?m)^(?:[\w\"'].*: +| {0,4})\{(?![{}%#])|\A(?:\s*(?:#.*|---)\n)*+\n* +\w")
TIMING_KEY = re.compile(r"(?i)cron|schedule(?!r)|suspend|timezone")
_ANY_TOOLS_KEYS = ("name", "version", "description", "jobs")
_INDEXED = re.compile(rb'\b(?:index|get) +\$?\.Values((?: +"[^"]+")+)')  # as a key with a dash has to be read
_PRODUCTION = re.compile(r"(?i)(?<!non[-_])(?<!pre[-_])(?<![a-z])(?:prod|production|prd|live)(?![a-z])")
_ENVIRONMENT_WORD = re.compile(
    r"(?i)values|(?<![a-z])(?:env|prod|prd|live|stag|dev|uat|qa|test|sandbox|helm)"
)
_TRIAL = re.compile(
    r"(?i)(?<![a-z])(?:dev(?:elop(?:ment)?)?|test(?:ing|s)?|stag(?:e|ing)|stg|qa|uat|sandbox|local|ci|preview"
    r"|(?:non|pre)[-_]?prod|minikube|kind)(?![a-z])"
)
_EXAMPLE = re.compile(r"(?i)(?<![a-z])(?:exa|sa)mples?(?![a-z]|\.(?:com|org|net)\b)")  # no cluster's domain
_FIXTURE = re.compile(
    r"^(?:ci/[^/]*|(?:ci|lint(?:er)?)[-_])values\.ya?ml$|(?:^|/)test[-_](?:configs?|values)/"
)
_TEST_VALUES = re.compile(r"(?:test[-_.]values|values[-_.]test)\.ya?ml")
_SHARED = re.compile(r"(?:^|[-/])(?:common|base|shared|globals?|defaults?)$")
_FILLER = re.compile(r"(?i)(?:^|[-._])values?(?:[-._]|$)")
_SECRETS = re.compile(r"(?i)(?:^|[-._/])(?:secrets?|sops|enc(?:rypted)?)(?=[-._/]|$)")
_LEAST_KNOWN_INSIDE, _LEAST_KNOWN_OUTSIDE = 0.5, 0.7  # of a file's keys, in the chart's folder and elsewhere
_LEAST_KNOWN_IF_NAMED = 0.01  # where its path or a script says that it holds values
_SMALL_JSON = 2**12  # bytes; a larger file with no telling name is a dashboard, a schema or data
_MOST_CHARTS = 3  # a file that suits more of them equally has only keys that every chart has


def is_production(environment: str) -> bool:
    return bool(_PRODUCTION.search(environment))


def is_local(environment: str) -> bool:
    return environment.lower() in ("local", "localhost", "minikube", "kind", "docker-desktop")


def is_example(file: str, chart: str) -> bool:
    return bool(_EXAMPLE.search(os.path.relpath(file, chart)))


def is_fixture(file: str, chart: str) -> bool:
    name = Path(os.path.relpath(file, chart)).as_posix()
    return bool(_FIXTURE.search(name)) and not is_production(name)


def are_only_test_values(environments: Mapping[str, list[str]], file_index: FileIndex) -> bool:
    """An environment that is called `test` has others beside it, or a script that deploys it."""
    names = [Path(file).name for files in environments.values() for file in files]
    return (
        len(names) == 1
        and bool(_TEST_VALUES.fullmatch(names[0]))
        and not any(fnmatch.fnmatch(names[0], Path(each).name) for each in file_index.scripts.values_files)
    )


def may_be_production(environment: str) -> bool:
    return is_production(environment) or not _TRIAL.search(environment)


def environments_of(charts: Mapping[str, Chart], file_index: FileIndex) -> dict[str, dict[str, list[str]]]:
    """For each chart's folder: its environments by name, each with its files, the winning one last."""
    files: dict[str, dict[str, str]] = {folder: {} for folder in charts}
    known, homes = _KnownKeys(charts), set(map(real_path, file_index.charts))
    commands = file_index.scripts.helm_commands
    in_scripts = tuple(os.sep + each.rpartition("*/")[2] for each in file_index.scripts.values_files)
    unowned: dict[str, list[str]] = defaultdict(list)  # by folder
    for source in (each for each in file_index.files if charts and not each.error):
        folder, name = os.path.split(file := source.file)
        if not (name.endswith("ml") or _ENVIRONMENT_WORD.search(name) or source.size < _SMALL_JSON):
            continue
        path = real_path(folder) + os.sep + name
        if home := next((each for each in folders_above(path) if each in homes), ""):
            owners = [home] * (home in charts and _is_inside(file, path, home, charts[home], known.of[home]))
        else:
            owners = known.owners(file, path, is_named=path.endswith(in_scripts))
            unowned[real_path(folder)] += [] if owners or _NO_VALUES.search(file) else [path]
        for owner in owners:
            files[owner].setdefault(real_path(path), path)  # a link to another counts once
    for owner, own in files.items():
        # Beside a chart's environments, a file needs no telling key to be one more.
        folders = {path.rpartition(os.sep)[0] for path in own.values()}
        for path in (path for folder in folders for path in unowned[folder]):
            if _share_known(_keys_of_file(path), known.of[owner]) == 1:
                own.setdefault(real_path(path), path)
    named = {folder: _named(folder, sorted(own.values())) for folder, own in files.items()}
    return {folder: _as_scripts_stack(folder, own, commands) for folder, own in named.items()}


def _is_inside(file: str, path: str, home: str, chart: Chart, known: _Keys) -> bool:
    name = Path(path).relative_to(home).as_posix()
    if name == "values.yaml" or _NO_VALUES.search(name):
        return False
    if _CONVENTIONAL.fullmatch(name):
        return True
    if name in chart.files and not _ENVIRONMENT_WORD.search(name):
        return False  # a template may read it
    is_named = re.search(r"(?:^|/)(?:values|envs?|environments?)/", name)
    return _share_known(_keys_of_file(file), known) >= (
        _LEAST_KNOWN_IF_NAMED if is_named else _LEAST_KNOWN_INSIDE
    )


class _KnownKeys:
    """Those of each chart. A file is compared only with the charts that know enough of its top level."""

    def __init__(self, charts: Mapping[str, Chart]) -> None:
        self.of = {folder: _keys_known_to(chart) for folder, chart in charts.items()}
        self._by_key, self._by_parent = defaultdict(list), defaultdict(list)
        for folder, keys in self.of.items():
            self._by_parent[folder.rpartition(os.sep)[0]].append(folder)
            for key in keys:
                self._by_key[key].append(folder)

    def owners(self, file: str, path: str, *, is_named: bool) -> list[str]:
        """Of the charts that know its keys: the one that its path names, the best, or else the nearest."""
        if _NO_VALUES.search(file) or not (keys := _keys_of_file(file)):
            return []
        is_likely = is_named or _ENVIRONMENT_WORD.search(file)
        least = _LEAST_KNOWN_IF_NAMED if is_named else _LEAST_KNOWN_OUTSIDE
        top = [key for key in keys if len(key) == 1]
        counts = Counter(chain.from_iterable(self._by_key.get(key, ()) for key in top))
        bars = {folder: least for folder, count in counts.items() if count / len(top) >= least}
        above, _, name = path.rpartition(os.sep)
        if len(neighbours := self._by_parent.get(above, [])) == 1 and _CONVENTIONAL.fullmatch(name):
            bars[neighbours[0]] = _LEAST_KNOWN_IF_NAMED
        scores = {
            folder: (_is_named_in(folder, file), share, len(os.path.commonpath([path, folder])))
            for folder, bar in bars.items()
            if (share := _share_known(keys, self.of[folder])) >= bar
            and (is_likely or len(keys) > 2 or _is_telling(file, keys, self.of[folder]))
        }
        highest = max(scores.values(), default=None)
        best = [folder for folder, score in scores.items() if score == highest]
        return best if len(best) <= (_MOST_CHARTS if is_likely or _is_about_timing(file) else 1) else []


def _is_named_in(folder: str, file: str) -> bool:
    name = folder.rpartition(os.sep)[2]
    return name in file and bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", file))


def _is_telling(file: str, keys: _Keys, known: _Keys) -> bool:
    """Whether one or two keys are enough to show that a file is the chart's, and not some other tool's."""
    return _is_about_timing(file) or any(
        key in known if key[1:] else (*key, "*") in known and key[0] not in _ANY_TOOLS_KEYS for key in keys
    )


def _is_about_timing(file: str) -> bool:
    deeper = (key for _, key in _KEY.findall(text_of(file).text))
    return any(map(TIMING_KEY.search, chain((key[-1] for key in _keys_of_file(file)), deeper)))


@for_this_run
def _keys_of_file(file: str) -> _Keys:
    text = text_of(file).text
    keys = set() if _OBJECT.search(text) else set(_keys_in(text))
    return set() if ("apiVersion",) in keys else {key for key in keys if key[0] != "sops"}


def _keys_in(text: str) -> Iterator[tuple[str, ...]]:
    """Those of the first two levels. Block style is not parsed, so that a broken file is recognised too."""
    if _UNUSUAL_STYLE.search(text):
        documents = [each.data for each in read_documents(text)]
        if None in documents:  # of broken JSON, the brackets still show the top level
            yield from ((key,) for key in _top_keys_of_json(text))
        for top, value in (item for each in documents for item in mapping_at(each).items()):
            yield (top,)
            yield from ((top, key) for key in mapping_at(value))
    top, inner = "", 0
    for indent, key in _KEY.findall(text):
        if not indent:
            top, inner = key, 0
            yield (key,)
        elif top and len(indent) == (inner := inner or len(indent)):
            yield top, key


def _top_keys_of_json(text: str) -> Iterator[str]:
    depth = 0
    for key, colon, bracket in re.findall(r'"((?:[^"\\\n]|\\.)*)"(\s*:)?|([{}])', text):
        depth += {"{": 1, "}": -1}.get(bracket, 0)
        yield from [key] if colon and depth == 1 else []


def _keys_known_to(chart: Chart) -> _Keys:
    keys = set(_keys_in(searchable_text(chart.files.get("values.yaml", b""))))
    with_children = {key[0] for key in keys if key[1:]}
    keys |= {(key[0], "*") for key in keys if key[0] not in with_children}  # such as `env: {}`
    for name, data in chart.files.items():
        if name.startswith("templates/"):
            paths = [path_of(dotted) for dotted in set(VALUE.findall(data))]
            paths += (tuple(os.fsdecode(each).split('"')[1::2]) for each in set(_INDEXED.findall(data)))
            keys.update(path[:length] for path in paths for length in (1, 2))
            keys.update((path[0], "*") for path in paths if len(path) == 1)  # it is read whole
    subcharts = [alias.split("/")[1] for alias in chart.aliases]
    return keys | {key for name in ("global", *subcharts) for key in ((name,), (name, "*"))}


def _share_known(keys: _Keys, known: _Keys) -> float:
    """The lower of the shares at the top level and at both levels."""
    top = [key in known for key in keys if len(key) == 1]
    both = [key in known or (key[0], "*") in known for key in keys]
    return min(sum(top) / len(top), sum(both) / len(both)) if top else 0


def _named(folder: str, paths: list[str]) -> dict[str, str]:
    """By the file's name less the word "values", with as many of the folders above it as it takes."""

    def spellings(path: str) -> list[str]:
        stem = _FILLER.sub("-", Path(path).stem).strip("-")
        parts = [*Path(os.path.relpath(path, folder)).parent.parts, stem]
        parts = [part for part in parts if part not in ("", "..", Path(folder).name)] or ["values"]
        return [
            *("/".join(parts[-length:]) for length in range(1, len(parts) + 1)),
            os.path.relpath(path, folder),
        ]

    options = {path: spellings(path) for path in paths}
    uses = Counter(name for own in options.values() for name in set(own))
    return {next((name for name in own if uses[name] == 1), own[-1]): path for path, own in options.items()}


def _as_scripts_stack(
    chart: str, files: dict[str, str], commands: Iterable[tuple[str, ...]]
) -> dict[str, list[str]]:
    """Files that a helm command gives together are one environment, named after the least shared of them."""
    names = {path: name for name, path in files.items()}
    stacks = {stack for command in commands for stack in _stacks_of(command, chart, list(names))}
    uses = Counter(path for stack in stacks for path in stack)
    layered = _layered(files)
    partial = {names[path] for stack in stacks if stack[1:] for path in stack}
    alone = {names[stack[0]] for stack in stacks if not stack[1:]}
    environments = {name: layers for name, layers in layered.items() if name in alone or name not in partial}
    for stack in sorted(list(each) for each in stacks if each[1:]):
        if stack not in environments.values():
            name = names[min(reversed(stack), key=lambda path: (uses[path], not is_production(names[path])))]
            environments["+".join(names[path] for path in stack) if name in environments else name] = stack
    return environments


def _stacks_of(command: tuple[str, ...], chart: str, files: list[str]) -> Iterable[tuple[str, ...]]:
    """A variable may choose among the files of one flag. Where more is in doubt, there are none."""
    choices = []
    for pattern in command:
        found = fnmatch.filter([*files, f"{chart}/values.yaml"], f"*/{pattern}") if "." in pattern else []
        if found[1:] and "*" not in pattern:
            return []
        choices += [own] if (own := [each for each in found if each in files]) else []
    return product(*choices) if choices and sum(len(each) > 1 for each in choices) <= 1 else []


def _layered(files: dict[str, str]) -> dict[str, list[str]]:
    """`common.yaml` lies beneath the others in and below its folder, and `secrets-prod.yaml` joins `prod`."""
    shared = [path for name, path in files.items() if _SHARED.search(name) and not _is_peer(path, files)]
    secrets = {
        path: _SECRETS.sub("", name).strip("-._/") for name, path in files.items() if _SECRETS.search(name)
    }
    own = {
        name: path for name, path in files.items() if path not in shared and secrets.get(path) not in files
    }
    return {
        name: [
            *(each for each in shared if each != path and is_within(path, str(Path(each).parent))),
            *(each for each, environment in secrets.items() if environment == name),
            path,
        ]
        for name, path in (own or files).items()
    }


def _is_peer(path: str, files: dict[str, str]) -> bool:
    """An environment may itself be called `base`. Then it sets what all the others set, and little else."""
    own, others = _keys_of_file(path), [_keys_of_file(each) for each in files.values() if each != path]
    if len(others) < 2 or not (in_all := set.intersection(*others)):
        return False
    return in_all <= own and 2 * len(own & set.union(*others)) > len(own)
