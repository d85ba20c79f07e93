"""Check a CronJob against Kubernetes' schema, and make it safe for the rules to read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cronproof.inputs.schema.definitions import Definitions, definitions
from cronproof.inputs.schema.messages import constraint_problem, type_problem, version_problem
from cronproof.inputs.schema.misplaced import unknown_field_problem
from cronproof.inputs.schema.normalise import normalised, remove
from cronproof.inputs.schema.releases import FieldHistory
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem
from cronproof.support.keypaths import KeyPath, has_key, value_at


class Checked(NamedTuple):
    manifest: dict[str, Any]  # without nulls, unknown or dropped fields, and values of the wrong type
    problems: list[tuple[str, Problem]]
    accounted_for: list[KeyPath]  # a problem at or below one of these would only repeat another


def check_schema(manifest: dict[str, Any], kube_minor: int | None = None) -> Checked:
    """In the API server's order: decode, drop what is behind a gate that is off, then validate."""
    schema = definitions(kube_minor)
    if schema.validator.is_valid(manifest):
        return Checked(manifest, [], [])
    checked = Checked(normalised(manifest, schema), [], [])
    errors = _errors(checked.manifest, schema)
    gates = {
        path: gate for path, error in errors if (gate := schema.holder_of(error.schema_path).get("dropped"))
    }
    dropped = [path for path in gates if not is_below(path[:-1], list(gates))]
    unreadable = list(_decoding_faults(errors, dropped, checked, schema))
    for path in unreadable:
        remove(checked.manifest, path, schema)
    for path in dropped:
        if path not in unreadable:
            problem = version_problem(path, FieldHistory(gate=gates[path]), kube_minor)
            checked.problems.append(("kube-version", problem))
            checked.accounted_for.extend(_drop(path, checked.manifest, schema))
    checked.accounted_for.extend(unreadable)
    for path, error in _errors(checked.manifest, schema) if unreadable or dropped else errors:
        rule, problem = constraint_problem(error, path, schema)
        counts_fields = error.kind.name in ("oneOf", "anyOf", "minProperties")
        if not is_below(problem.path, checked.accounted_for) and not (
            counts_fields and any(removed[:-1] == path for removed in unreadable)
        ):
            checked.problems.append((rule, problem))
            checked.accounted_for.append(problem.path)
    return checked


def is_below(path: KeyPath, parents: list[KeyPath]) -> bool:
    return any(path[: len(parent)] == parent for parent in parents)


def _errors(manifest: dict[str, Any], schema: Definitions) -> list[tuple[KeyPath, Any]]:
    errors = schema.validator.iter_errors(manifest)
    return [(schema.key_path(manifest, error.instance_path), error) for error in errors]


def _decoding_faults(
    errors: list[tuple[KeyPath, Any]], dropped: list[KeyPath], checked: Checked, schema: Definitions
) -> Iterator[KeyPath]:
    """Records each value of the wrong type and each unknown field, and yields its path."""
    for path, error in errors:
        if error.kind.name == "type":
            checked.problems.append(
                ("field-type", type_problem(path, error.instance, schema.at(path)["type"]))
            )
            yield path
        for key in error.kind.value if error.kind.name == "additionalProperties" else ():
            field = (*path, key)
            if history := schema.absent_field(field):
                # Inside a dropped field it is a second fault: it turns a silent drop into a refusal.
                rule = "unknown-field" if is_below(path, dropped) else "kube-version"
                checked.problems.append((rule, version_problem(field, history, schema.kube_minor)))
            else:
                problem, meant = unknown_field_problem(checked.manifest, field, schema)
                checked.problems.append(("unknown-field", problem))
                if meant and value_at(checked.manifest, meant) is None:
                    checked.accounted_for.append(meant)
            yield field


def _drop(path: KeyPath, manifest: dict[str, Any], schema: Definitions) -> Iterator[KeyPath]:
    """Removes a field, and what the API server removes with it. Yields their paths."""
    parent = value_at(manifest, path[:-1])
    if not has_key(parent, path[-1]):
        return
    remove(manifest, path, schema)
    yield path
    if "lifecycle" in path[:-1] and not parent:
        yield from _drop(path[:-1], manifest, schema)
    if path[-3] == "volumes" and path[-1] == "image":
        yield from _drop(path[:-1], manifest, schema)
        for container in CronJob(manifest).containers:
            for index, mount in enumerate(container.spec.get("volumeMounts", ())):
                if mount.get("name") == parent.get("name"):
                    yield from _drop((*container.path, "volumeMounts", index), manifest, schema)
