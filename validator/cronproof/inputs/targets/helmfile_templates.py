"""Helmfile's templates and files of values. What only its run can know gets a stand-in."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.rendering.go_templates import ACTION, evaluated, references
from cronproof.inputs.rendering.release import stand_ins_at
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, as_json, first_value_in, merged
from cronproof.support.keypaths import with_texts

_GET = (
    '{{ $v = last . }}{{ $ok := true }}{{ range $key := compact (splitList "." (first .)) }}'
    '{{ if and $ok (kindIs "map" $v) (hasKey $v $key) }}{{ $v = index $v $key }}{{ else }}{{ $ok = false }}'
    "{{ end }}{{ end }}{{ if not $ok }}{{ $v = OTHERWISE }}{{ end }}"
)
_FUNCTIONS = {
    **dict.fromkeys(
        ("env", "requiredEnv", "expandenv", "exec", "envExec", "fetchSecretValue"),
        f'{{{{ $v = "{STAND_IN}" }}}}',
    ),
    "expandSecretRefs": "{{ $v = first . }}",
    "get": _GET.replace("OTHERWISE", f'ternary (index . 1) "{STAND_IN}" (eq (len .) 3)'),
    "getOrNil": _GET.replace("OTHERWISE", "(dict).none"),
    "sprigGet": "{{ $v = get (first .) (last .) }}",
}
_FILE_CALL = re.compile(r'\b(readFile|isFile|isDir)\s+"([^"\\]+)"')
_SECRET = re.compile(r"ENC\[AES256_GCM,|(?:secret)?ref\+\w+://")


@dataclass
class Templates:
    renderer: Renderer
    repository: Repository
    inputs: set[str]

    def filled(self, asked: Sequence[tuple[str, Data]], folder: str) -> list[str]:
        """Each template with its data. Raises CannotRender."""
        if not any("{{" in text for text, _ in asked):
            return [text for text, _ in asked]
        texts = [ACTION.sub(lambda each: self._action(each[0], folder), text) for text, _ in asked]
        prepared = [(text, _completed(data, text)) for text, (_, data) in zip(texts, asked, strict=True)]
        try:
            return evaluated(self.renderer, prepared, _FUNCTIONS)
        except CannotRender as error:
            if error.kind == "environment":
                raise
            reason = f"its template cannot be filled in without running it: {str(error).rpartition(': ')[2]}"
            raise CannotRender(reason, OWN_RENDER) from error

    def _action(self, action: str, folder: str) -> str:
        def result(call: re.Match[str]) -> str:
            if not self.repository.holds(str(Path(folder, call[2]))):  # only its run has that file
                return as_json(STAND_IN if call[1] == "readFile" else False)
            self.inputs.add(path := self.repository.resolve(folder, call[2]))
            if call[1] == "readFile":
                return as_json(text_of(path).text if Path(path).is_file() else STAND_IN)
            return as_json(Path(path).is_file() if call[1] == "isFile" else Path(path).is_dir())

        if re.search(r"\b(?:default|coalesce|if)\b", action):  # then the variable need not be set
            action = re.sub(r'\benv\s+"[^"]*"', '""', action)
        return _FILE_CALL.sub(result, action)

    def paths(self, folder: str, pattern: str) -> list[str]:
        """Raises CannotRender."""
        if STAND_IN in pattern or "::" in pattern or "://" in pattern:
            raise CannotRender("it names a file that is remote, or that depends on its run", OWN_RENDER)
        self.inputs.add(self.repository.resolve(folder, re.sub(r"[^/]*[*?\[].*", "", pattern)))
        return [self.repository.resolve(folder, each) for each in sorted(glob.glob(pattern, root_dir=folder))]  # noqa: PTH207

    def missing(self, entries: Sequence[Any], folder: str, file: str) -> Iterator[CannotRender]:
        """An error for each file that `file` names and that does not exist, unless git ignores it."""
        for entry in (each for each in entries if isinstance(each, str)):
            with suppress(CannotRender):  # it is not ours to find
                if not (
                    self.paths(folder, entry) or self.repository.ignores(str(Path(folder, entry).resolve()))
                ):
                    numbered = enumerate(text_of(file).lines, 1)
                    line = next((number for number, text in numbered if entry in text), 1)
                    reason = f"{self.repository.shown(os.path.normpath(Path(folder, entry)))} does not exist"
                    at = self.repository.shown(file), line
                    yield CannotRender(reason, "add the file, or mend its name", "broken", at)

    def values(self, entry: Any, folder: str, data: Data) -> Iterator[tuple[str, Data | None]]:
        """Of a mapping, or of each file that a pattern names. None stands for those that are not known."""
        if not isinstance(entry, str):
            yield "", _without_secrets(entry) if isinstance(entry, dict) else {}
            return
        try:
            paths = self.paths(folder, entry)
        except CannotRender:
            paths = []
        yield from [] if paths else [("", None)]
        for path in paths:
            text, value = text_of(path).text, None
            if path.endswith(".gotmpl"):
                (text,) = self.filled([(text, data)], str(Path(path).parent))
            with suppress(*[CannotRender] * (STAND_IN in text or path.endswith(".hcl"))):
                value = first_value_in(text, self.repository.shown(path)) or {}
            is_known = isinstance(value, dict) and (
                text or not Path(path).stat().st_size or path.endswith(".gotmpl")
            )
            yield path, _without_secrets(value) if is_known else None


def _without_secrets(values: Any) -> Any:
    own = {key: each for key, each in values.items() if key != "sops"}
    return with_texts(own, lambda text: STAND_IN if _SECRET.search(text) else text)


def _completed(data: Data, text: str) -> Data:
    """Helmfile fails on a missing key, so one that is not tested for must come from its command line."""
    wanted = [
        path[path.index(name) + 1 :]
        for path in references(text)
        for name in ("Values", "StateValues")
        if name in path[:2] and path[-1] != name and not any(f'"{key}"' in text for key in path[1:])
    ]
    values = merged(stand_ins_at(wanted), data["Values"])
    environment = data["Environment"] | {"Values": values}
    return data | {"Values": values, "StateValues": values, "Environment": environment}
