"""A root module and the local modules that it calls, each with its variables."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from cronproof.inputs.rendering.unknowns import is_unknown, unknown
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.terraform.expressions import INVALID, Scope, with_defaults
from cronproof.inputs.terraform.functions import documents_of, encoded
from cronproof.inputs.terraform.syntax import Attribute, Block, parse, written
from cronproof.inputs.terraform.values import NotKnown, Resource, StringSet, Written, pairs_of
from cronproof.inputs.untyped import bytes_of, text_in

SUFFIXES = (".tf", ".tofu")
MAX_STEPS = 1_000_000
_MAX_DEPTH = 20
_META = ("count", "for_each", "depends_on", "provider", "providers", "lifecycle", "provisioner", "timeouts")
AS_IF_ON = {"count": {"index": 0}, "each": {"key": unknown("each.key"), "value": unknown("each.value")}}

Given = Mapping[str, Callable[[], Any]]  # the values of a module's variables


@dataclass
class Configuration:
    """What the modules of one root share."""

    repository: Repository
    folder: str  # Terraform runs there, so paths count from it
    parsed: dict[str, Block]  # by real path, shared between roots
    inputs: set[str] = field(default_factory=set)
    templates: set[str] = field(default_factory=set)  # those of the inputs that are filled in
    gaps: list[CannotRender] = field(default_factory=list)
    steps: int = 0

    def read(self, path: str) -> Written:
        """Raises CannotRender."""
        self.inputs.add(path := self.repository.resolve(self.folder, path))
        shown = self.repository.shown(path)
        text = text_in(bytes_of(path, shown), shown)
        return Written.at(text, shown, range(1, text.count("\n") + 2))

    def body(self, path: str) -> Block:
        """It is empty, and there is a gap, if the file cannot be parsed."""
        try:
            text = self.read(path)
            if path not in self.parsed:
                self.parsed[path] = parse(text, text.file)
        except CannotRender as error:
            self.gaps.append(CannotRender(str(error), error.remedy, at=error.at))
        return self.parsed.get(path) or Block("", (), {}, [], ("", 0))


class Module:
    def __init__(
        self, configuration: Configuration, files: list[str], given: Given, address: str = ""
    ) -> None:
        self.configuration, self.files, self.given, self.address = configuration, files, given, address
        self._values: dict[tuple[str, ...], Any] = {}

    @classmethod
    def at(cls, configuration: Configuration, folder: str, given: Given, address: str = "") -> "Module":
        names = sorted(os.listdir(folder)) if Path(folder).is_dir() else []  # noqa: PTH208
        return cls(
            configuration, [f"{folder}/{name}" for name in names if name.endswith(SUFFIXES)], given, address
        )

    @cached_property
    def blocks(self) -> dict[tuple[str, ...], Block]:
        """By type and labels. An override file replaces attributes, and all the blocks of a type."""
        found: dict[tuple[str, ...], Block] = {}
        for file in sorted(self.files, key=lambda file: Path(file).stem.rpartition("_")[2] == "override"):
            for block in self.configuration.body(file).blocks:
                if not (old := found.get(key := (block.type, *block.labels))):
                    found[key] = block
                    continue
                kept = [each for each in old.blocks if not block.named(each.type)]
                found[key] = old._replace(
                    attributes=old.attributes | block.attributes, blocks=kept + block.blocks
                )
        return found

    def value(self, attribute: Attribute, names: Mapping[str, Any] | None = None) -> Any:
        return Scope(self, attribute.at[0], names or {}).value(attribute.expression)

    def settings(self, block: Block, names: Mapping[str, Any], *, is_assumed: bool = False) -> Resource:
        """Its attributes, and a list of settings for each type of block in it, `dynamic` ones too.

        A block that `is_assumed` may not be there, and a blank in it may be the very reason.
        """
        result = Resource({}, {"": block.at})
        for key, each in block.attributes.items():
            if key not in _META or not block.labels:
                value, text = self.value(each, names), written(each.expression)
                is_blank = is_assumed and value in (None, "") and text not in ("null", '""')
                result[key], result.marks[key] = unknown(text) if is_blank else value, each.at
        for inner in (each for each in block.blocks if each.type not in _META or not block.labels):
            key, made = inner.type, []
            if key != "dynamic":
                made = [self.settings(inner, names, is_assumed=is_assumed)]
            elif inner.labels and "for_each" in inner.attributes:
                key, iterator = inner.labels[0], inner.attributes.get("iterator")
                loop, name = inner.attributes["for_each"], written(iterator.expression) if iterator else key
                is_open = is_unknown(collection := self.value(loop, names))
                result.doubtful = result.doubtful | {key} if is_open else result.doubtful
                made = [
                    self.settings(content, {**names, name: element}, is_assumed=is_assumed or is_open)
                    for element in _elements(collection, written(loop.expression))
                    for content in inner.named("content")
                ]
                for volume in made if is_open and key == "volume" else ():
                    if is_unknown(volume.get("name")):  # it stands for any number of volumes, or for none
                        volume.doubtful = frozenset(volume) - {"name"}
            if made and isinstance(result.setdefault(key, []), list):
                result[key] = result[key] + made
                result.marks.setdefault(key, inner.at)
        return result

    def instances(self, block: Block) -> dict[str | int, Mapping[str, Any]]:
        """The `each` or `count` of every one, by its key. There is one where the number is not known."""
        if loop := block.attributes.get("for_each"):
            collection = self.value(loop)
            collection = StringSet(collection) if isinstance(collection, list) else collection
            return {
                str(each["key"]): {"each": each} for each in _elements(collection, written(loop.expression))
            }
        if count := block.attributes.get("count"):
            number = str(self.value(count))
            self.spend([0] * (size := int(number[:7]) if number.isdecimal() else 1))
            return {index: {"count": {"index": index}} for index in range(size)}
        return {"": {}}

    def called(self, block: Block, key: str | int, names: Mapping[str, Any]) -> "Module":
        """Raises NotKnown for one that is not in the repository."""
        source = self.value(block.attributes["source"]) if "source" in block.attributes else None
        if not str(source).startswith(("./", "../")) or self.address.count("module.") >= _MAX_DEPTH:
            raise NotKnown

        def make() -> Module:
            self.spend([0] * 100)
            folder = os.path.realpath(Path(self.files[0]).parent / str(source))
            given = {name: partial(self.value, each, names) for name, each in block.attributes.items()}
            address = f"{self.address}module.{block.labels[0]}{f'[{key}]' * (key != '')}."
            is_inside = self.configuration.repository.holds(folder)
            return Module.at(self.configuration, folder if is_inside else os.devnull, given, address)

        module: Module = self._once(("call", *block.labels, str(key)), make)
        return module

    def named(self, name: str) -> Any:
        if name == "path":
            here = os.path.relpath(Path(self.files[0]).parent, self.configuration.folder)
            return {"module": here, "root": ".", "cwd": "."}
        if name == "data":
            return lambda kind: (
                lambda label: self._once(("data", kind, label), partial(self._data, kind, label))
            )
        member = {"var": self._variable, "local": self._local, "module": self._outputs}.get(name)
        return lambda label: self._once(
            (name, label), partial(member or partial(self._resource, name), label)
        )

    def function(self, name: str) -> Callable[..., Any] | None:
        functions: dict[str, Callable[..., Any]] = {"file": self._file, "fileset": self._fileset}
        functions["templatefile"] = lambda path, names: self._filled(self._file(path), names)
        return functions.get(name)

    def spend(self, value: Any = None) -> None:
        waiting = [value]
        while waiting:  # a value may hold another many times, and so be far larger than its making
            item = waiting.pop()
            self.configuration.steps += 1 + (len(item) // 100 if isinstance(item, str) else 0)
            if self.configuration.steps > MAX_STEPS:
                reason = f"its expressions go past the limit of {MAX_STEPS:,} steps"
                raise CannotRender(reason, "simplify them, or exclude it")
            waiting += item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()

    def _once(self, key: tuple[str, ...], make: Callable[[], Any]) -> Any:
        if key not in self._values:
            self._values[key] = unknown(".".join(key))  # for a loop of references
            self._values[key] = make()
        return self._values[key]

    def _block(self, *key: str) -> Block:
        if key not in self.blocks:
            raise NotKnown
        return self.blocks[key]

    def _variable(self, name: str) -> Any:
        declared = self._block("variable", name).attributes
        value = self.given[name]() if name in self.given else None
        is_nullable = "nullable" not in declared or self.value(declared["nullable"])
        if name not in self.given or (value is None and not is_nullable):
            if "default" not in declared:
                raise NotKnown
            value = self.value(declared["default"])
            if value == "" and not self.address:  # whoever runs Terraform is meant to give it
                raise NotKnown
        kind = declared.get("type")
        return with_defaults(value, kind.expression, Scope(self, kind.at[0])) if kind else value

    def _local(self, name: str) -> Any:
        if not (attribute := self._block("locals").attributes.get(name)):
            raise NotKnown
        return self.value(attribute)

    def _each(self, block: Block, make: Callable[[str | int, Mapping[str, Any]], Any]) -> Any:
        made = {key: make(key, names) for key, names in self.instances(block).items()}
        if "count" in block.attributes:
            return [*made.values()]
        return made if "for_each" in block.attributes else made[""]

    def _resource(self, kind: str, name: str) -> Any:
        block = self._block("resource", kind, name)
        return self._each(block, lambda _, names: self.settings(block, names))

    def _outputs(self, name: str) -> Any:
        block = self._block("module", name)

        def outputs(key: str | int, names: Mapping[str, Any]) -> Any:
            module = self.called(block, key, names)
            return lambda output: module.value(module._block("output", output).attributes["value"])

        is_single = not {"count", "for_each"} & block.attributes.keys()
        return self._each(block, outputs) if is_single else unknown(f"module.{name}")

    def _data(self, kind: str, name: str) -> Any:
        """Only those that do no more than read files."""
        if kind not in ("local_file", "template_file", "kubectl_file_documents", "kubectl_path_documents"):
            raise NotKnown
        given = self.settings(self._block("data", kind, name), {})
        if kind == "local_file":
            return Resource({"content": self._file(given["filename"])})
        if kind == "template_file":
            return Resource({"rendered": self._filled(given["template"], given.get("vars", {}))})
        paths = self._fileset(".", given["pattern"]) if "pattern" in given else []
        texts = [self._filled(self._file(path), given.get("vars", {})) for path in paths]
        documents = [encoded(each) for text in texts or [given["content"]] for each in documents_of(text)]
        return Resource(
            {"documents": documents, "manifests": {str(n): each for n, each in enumerate(documents)}}
        )

    def _file(self, path: str) -> Written:
        if not is_unknown(path):
            with suppress(CannotRender):  # it may be made before Terraform runs
                return self.configuration.read(path)
        raise NotKnown

    def _fileset(self, folder: str, pattern: str) -> StringSet:
        repository = self.configuration.repository
        pattern = posixpath.normpath(pattern)
        top = os.path.realpath(Path(self.configuration.folder, folder))
        if is_unknown(folder + pattern) or "{" in pattern or pattern[0] == "/" or not repository.holds(top):
            raise NotKnown
        fixed, _, rest = pattern.partition("*")
        if not repository.holds(start := f"{top}/{fixed}") or ".." in rest:
            raise NotKnown
        self.configuration.inputs.add(os.path.realpath(posixpath.dirname(start)))
        return StringSet(
            sorted(os.path.relpath(each, top) for each in Path(top).glob(pattern) if each.is_file())
        )

    def _filled(self, template: Any, names: Any) -> Any:
        if not isinstance(template, Written) or is_unknown(template):
            raise NotKnown
        if re.search("[$%]{", template):
            self.configuration.templates.add(os.path.realpath(template.file))
        first_line, text, end = template.rows[0] - 1, template.removesuffix("\n"), "END_OF_THE_TEMPLATE_FILE"
        try:
            body = parse(f"text = <<{end}\n{text}\n{end}\n", template.file, first_line)
        except CannotRender as error:
            self.configuration.gaps.append(error)
            raise NotKnown from error
        given = names if isinstance(names, dict) else {}
        scope = Scope(Module(self.configuration, self.files[:1], {}), template.file, given, first_line)
        return scope.value(body.attributes["text"].expression)


def _elements(collection: Any, expression: str) -> Iterator[dict[str, Any]]:
    try:
        pairs = pairs_of(collection) if collection is not None else []
    except (NotKnown, *INVALID):
        pairs = [(unknown(f"{expression} key"), unknown(expression))]
    return ({"key": key, "value": value} for key, value in pairs)
