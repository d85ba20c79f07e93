"""A helmfile with its bases and the helmfiles that it includes, as the releases of one environment."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.rendering.go_templates import references
from cronproof.inputs.repository import OWN_RENDER, CannotRender
from cronproof.inputs.targets.deployer import check_options
from cronproof.inputs.targets.helmfile_templates import Templates
from cronproof.inputs.untyped import Data, as_text, mapping_in, merged, text_at, texts_at
from cronproof.support.keypaths import list_at, mapping_at, mappings_at, value_at, with_texts

MAX_FILES = 500
_SETTINGS_BLOCK = re.compile(r"^(?:environments|bases|values):.*\n(?:(?:[-# \t].*)?\n)*", re.MULTILINE)
_TEMPLATED = ("name", "namespace", "chart", "version", "labels", "secrets", "condition")
_SEPARATOR = "\n~~next~~\n"


class HelmfileRelease(NamedTuple):
    settings: Data
    state: Data  # the whole helmfile
    context: Data  # for its templates
    file: str
    problems: Sequence[CannotRender]  # of its environment


def are_files_optional(settings: Data, state: Data) -> bool:
    return (settings.get("missingFileHandler") or state.get("missingFileHandler") or "Error") != "Error"


def needs_its_files(settings: Data, state: Data) -> bool:
    """Whether Helmfile stops where a file of a release or an environment is missing. A hook may write it."""
    return not (are_files_optional(settings, state) or settings.get("hooks") or state.get("hooks"))


@dataclass
class HelmfileEnvironment:
    name: str
    templates: Templates
    names: dict[str, None] = field(default_factory=dict)  # of all the environments that were declared
    files: list[str] = field(default_factory=list)  # the helmfiles and bases that were read
    failures: list[tuple[str, CannotRender]] = field(default_factory=list)

    def releases(self, file: str, overrides: Data, above: Sequence[str] = ()) -> Iterator[HelmfileRelease]:
        """A helmfile that cannot be read is among the `failures`, and the others go on."""
        folder = str(Path(file).parent)
        try:
            if file in above:
                raise CannotRender("it includes itself", "mend `helmfiles`")
            state, values = self._loaded(file, folder, {}, overrides)
            check_options({key: each for key, each in state.items() if key[:1] != "."}, "helmfile")
            declared = mapping_at(state, "environments")
            if declared and self.name not in (*declared, "default"):
                return
            for entry in list_at(state, "helmfiles"):
                given = self._merged(list_at(entry, "values"), folder, values)
                inherited = merged(values if value_at(entry, ("inherits",)) else {}, given, overrides)
                pattern = text_at(entry, "path") or as_text(entry)
                if needs_its_files({}, state):
                    self.failures += (
                        (file, each) for each in self.templates.missing([pattern], folder, file)
                    )
                for path in self.templates.paths(folder, pattern):
                    for inner in sorted(map(str, Path(path).glob("*.y*ml*"))) or [path]:
                        yield from self.releases(inner, inherited, [*above, file])
            yield from self._releases_of(state, values, file)
        except CannotRender as error:
            self.failures.append((file, error))
        except RecursionError:
            self.failures.append((file, CannotRender("it is its own base", "mend the loop")))

    def _context(self, values: Data) -> Data:
        environment = {"Name": self.name, "KubeContext": ""}
        return {"Environment": environment, "Values": values, "Namespace": "", "KubeContext": "", "Chart": ""}

    def _loaded(self, file: str, folder: str, values: Data, overrides: Data) -> tuple[Data, Data]:
        """Each part between `---` lines is a template that sees the values of those before it."""
        self.files.append(file)
        if len(self.files) > MAX_FILES:
            raise CannotRender(f"it includes more than the limit of {MAX_FILES} files", OWN_RENDER)
        state: Data = {}
        values = merged(values, overrides)
        for part in text_of(file).text.split("\n---\n"):
            if "{{" in part and (settings := "".join(_SETTINGS_BLOCK.findall(part))).strip() != part.strip():
                with suppress(CannotRender):  # before version 1, a part saw its own values too
                    values = self._part(settings, file, folder, values, overrides)[1]
            own, values = self._part(part, file, folder, values, overrides)
            state = merged(state, {key: each for key, each in own.items() if each})
        return state, values

    def _part(self, text: str, file: str, folder: str, values: Data, overrides: Data) -> tuple[Data, Data]:
        shown = self.templates.repository.shown(file)
        # Before version 1, every helmfile was a template.
        if file.endswith(".gotmpl") or not any(path[0] == "Release" for path in references(text)):
            (text,) = self.templates.filled([(text, self._context(values))], folder)
        own, layers = mapping_in(text, shown), []
        for base in texts_at(own, "bases"):
            if not (paths := self.templates.paths(folder, base)):
                raise CannotRender(f"its base {base} does not exist", "add the file, or mend its name")
            layers.append(self._loaded(paths[0], folder, values, overrides)[0])
        state = _appended(*layers, own)
        self.names |= dict.fromkeys(map(str, mapping_at(state, "environments")))
        environment = mapping_at(state, "environments", self.name)
        entries = list_at(environment, "values")[
            :: -1 if environment.get("mergeStrategy") == "fallback" else 1
        ]
        values = merged(self._merged(list_at(state, "values"), folder, values), values)
        given = self._merged([*entries, *list_at(environment, "secrets")], folder, values)
        return state, merged(values, given, overrides)

    def _merged(self, entries: Sequence[Any], folder: str, values: Data) -> Data:
        result: Data = {}
        for entry in entries:
            for _, layer in self.templates.values(entry, folder, self._context(merged(values, result))):
                result = merged(result, layer or {})
        return result

    def _releases_of(self, state: Data, values: Data, file: str) -> Iterator[HelmfileRelease]:
        inherited = state.get("defaultInherit") or []
        defaults = [
            {"template": name} for name in (inherited if isinstance(inherited, list) else [inherited])
        ]
        overridden = {key: state[key] for key in ("namespace", "chart") if state.get(key)}
        releases = [
            _with_inherited(each | {"inherit": defaults + mappings_at(each, "inherit")}, state) | overridden
            for each in mappings_at(state, "releases")
        ]

        def context_of(release: Data) -> Data:
            labels = mapping_at(release, "labels") | mapping_at(state, "commonLabels")
            own = {key.title(): text_at(release, key) for key in ("name", "namespace", "chart")}
            return self._context(values) | {"Release": own | {"Labels": labels, "KubeContext": ""}}

        environment, problems = mapping_at(state, "environments", self.name), list[CannotRender]()
        if needs_its_files(environment, state):
            problems += self.templates.missing(list_at(environment, "values"), str(Path(file).parent), file)
        filled = releases
        for _ in range(3):  # a field may refer to another, which is itself a template
            asked = [
                (_SEPARATOR.join(_templates_in(each)), context_of(now))
                for each, now in zip(releases, filled, strict=True)
            ]
            answers = self.templates.filled(asked, str(Path(file).parent))
            filled = [
                _replaced(each, iter(text.split(_SEPARATOR)))
                for each, text in zip(releases, answers, strict=True)
            ]
            if "{{" not in "".join(answers):
                break
        for release in filled:
            condition = text_at(release, "conditionTemplate") or text_at(release, "condition") or "true"
            is_met = condition.lower() == "true" or value_at(values, tuple(condition.split("."))) not in (
                False,
                None,
            )
            if is_met and (text_at(release, "installedTemplate") or text_at(release, "installed")) != "false":
                yield HelmfileRelease(release, state, context_of(release), file, problems)


def _appended(*layers: Data) -> Data:
    """As Helmfile merges bases and inherited templates: lists grow."""
    result: Data = {}
    for key, value in (item for layer in layers for item in layer.items() if item[1] is not None):
        if isinstance(value, list):
            value = list_at(result, key) + value
        result[key] = _appended(mapping_at(result, key), value) if isinstance(value, dict) else value
    return result


def _with_inherited(release: Data, state: Data, depth: int = 0) -> Data:
    layers = []
    for entry in mappings_at(release, "inherit"):
        if depth > 5 or (name := text_at(entry, "template")) not in mapping_at(state, "templates"):
            raise CannotRender("a release inherits a template that is missing, or itself", "mend `inherit`")
        template = _with_inherited(mapping_at(state, "templates", name), state, depth + 1)
        layers.append({key: each for key, each in template.items() if key not in texts_at(entry, "except")})
    return _appended(*layers, release)


def _templates_in(release: Data) -> list[str]:
    found: list[str] = []
    _mapped(release, found.append)
    return found


def _replaced(release: Data, texts: Iterator[str]) -> Data:
    return _mapped(release, lambda _: next(texts, "").strip())


def _mapped(release: Data, change: Callable[[str], str | None]) -> Data:
    """Inline `values` are not templates, unlike names of files and `valuesTemplate`."""

    def inside(node: Any) -> Any:
        return with_texts(node, lambda text: change(text) if "{{" in text else text)

    own = {
        key: inside(each)
        for key, each in release.items()
        if key in _TEMPLATED or str(key).endswith("Template")
    }
    values = [each if isinstance(each, dict) else inside(each) for each in list_at(release, "values")]
    return release | own | {"values": values}
