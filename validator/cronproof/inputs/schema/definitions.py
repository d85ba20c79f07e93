"""The generated schema with the server's further constraints merged in, for one Kubernetes version."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from cronproof.inputs.policies import policy_file
from cronproof.inputs.schema.formats import FORMATS
from cronproof.inputs.schema.releases import (
    NEWEST_MINOR,
    FieldHistory,
    field_histories,
    is_at_least,
    is_on,
    values_after,
)
from cronproof.support.keypaths import KeyPath

Schema = dict[str, Any]


class Definitions:
    """A node with `dropped` fails for what the release accepts and then discards, and names the gate."""

    def __init__(self, kube_minor: int | None) -> None:
        import jsonschema_rs

        self.kube_minor = kube_minor
        self.root: Schema = policy_file("schemas/cronjob.json")
        self.types: dict[str, Schema] = self.root["$defs"]
        for field, value in values_after(kube_minor):
            self._field(field)["enum"].remove(value)
        constraints = policy_file("schemas/constraints.json")
        self.empty_is_a_value = frozenset(constraints["empty-is-a-value"])
        for section in _sections(constraints, kube_minor):
            for name, extra in section.items():
                self.types[name] = _merged(self.types[name], extra)
        self._absent: dict[str, FieldHistory] = {}
        self._keep_to_release(kube_minor)
        self.types["PodSpec"]["properties"]["ephemeralContainers"]["items"] = {}  # refused whatever they hold
        for definition in self.types.values():
            for key in definition.get("required", ()):
                if definition["properties"][key].get("type") == "string":
                    definition["properties"][key].setdefault("minLength", 1)
        self.validator = jsonschema_rs.Draft202012Validator(
            self.root, formats=FORMATS, validate_formats=True, pattern_options=jsonschema_rs.RegexOptions()
        )

    def _field(self, field: str) -> Schema:
        type_name, _, key = field.partition(".")
        node: Schema = self.types[type_name]["properties"][key]
        return node

    def _keep_to_release(self, kube_minor: int | None) -> None:
        for field, history in field_histories().items():
            type_name, _, key = field.partition(".")
            if not history.exists_in(kube_minor or NEWEST_MINOR):
                self._absent[field] = history
                del self.types[type_name]["properties"][key]
            elif kube_minor and history.gate and not is_on(history.gate, kube_minor):
                self._field(field)["allOf"] = [{"not": {}, "dropped": history.gate}]

    def resolve(self, node: Schema) -> tuple[str, Schema]:
        """The name of the type that a node refers to, if any, and its schema."""
        name = node.get("$ref", "").rpartition("/")[2]
        return name, self.types[name] if name else node

    def typed_at(self, path: KeyPath) -> tuple[str, Schema]:
        name, node = self.resolve(self.root)
        for key in path:
            child = node.get("items") if isinstance(key, int) else node.get("properties", {}).get(key)
            name, node = self.resolve(child or node.get("additionalProperties") or {})
        return name, node

    def at(self, path: KeyPath) -> Schema:
        return self.typed_at(path)[1]

    def absent_field(self, path: KeyPath) -> FieldHistory | None:
        """For a field that only other releases have."""
        return self._absent.get(f"{self.typed_at(path[:-1])[0]}.{path[-1]}") if self._absent else None

    def holder_of(self, keyword_path: Sequence[str | int]) -> Schema:
        """The schema that holds the keyword which an error names."""
        node: Any = self.root
        for step in keyword_path[:-1]:
            node = node[step]
        holder: Schema = node
        return holder

    @staticmethod
    def key_path(manifest: Any, instance_path: Sequence[str | int]) -> KeyPath:
        """The validator gives a key such as "80" as a number, and leaves an empty key out."""
        path: list[str | int] = []
        for step in instance_path:
            if isinstance(manifest, dict) and step not in manifest:
                step = next((key for key in manifest if key.lstrip("+0") == str(step).lstrip("0")), "")
            path.append(step)
            manifest = manifest[step]
        return tuple(path)


def _sections(constraints: dict[str, Any], minor: int | None) -> list[dict[str, Schema]]:
    return [
        constraints["types"],
        *(types for first, types in constraints["since"].items() if is_at_least(minor, int(first))),
        *(types for gate, types in constraints["with-gate"].items() if is_on(gate, minor)),
        *(types for gate, types in constraints["without-gate"].items() if not is_on(gate, minor)),
    ]


def _merged(base: Schema, extra: Schema) -> Schema:
    """A copy, because the constraints share their parts."""
    merged = dict(base)
    for key, value in extra.items():
        merged[key] = _merged(base.get(key) or {}, value) if isinstance(value, dict) else value
    return merged


@cache
def definitions(kube_minor: int | None) -> Definitions:
    return Definitions(kube_minor)
