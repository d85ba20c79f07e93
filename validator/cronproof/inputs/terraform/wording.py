"""Advice about a manifest, as it is written in Terraform."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import yaml

from cronproof.inputs.origins.marked import Dialect
from cronproof.inputs.policies import facts
from cronproof.inputs.schema.definitions import definitions

_CAMEL_CASE = re.compile(r'(?<![-\w/$"])(?<!\$[{(])[a-z]+(?:[A-Z]+[a-z]*)+(?![-\w/"])')


@cache
def reworded(advice: str, dialect: Dialect) -> str:
    """The lines after the first are an example, which becomes HCL if it is part of a manifest."""
    sentence, _, example = advice.partition("\n")
    if "envsubst <" in example:
        return "to have it checked, give the variable a default, or a value in a .tfvars file"
    if is_resource := dialect == "hcl-resource":
        if "apiVersion:" in example:
            return 'use the resource type "kubernetes_cron_job_v1", which takes the same settings'
        sentence = _CAMEL_CASE.sub(lambda word: _provider_name(word[0]), sentence)
    try:
        data = yaml.safe_load(example)
    except yaml.YAMLError:
        data = None
    data = data[0] if isinstance(data, list) and len(data) == 1 else data
    if isinstance(data, dict) and all(key in _field_names() or "/" in str(key) for key in data):
        example = "\n".join(_lines(data, "  ", has_blocks=is_resource))
    return f"{sentence}\n{example}" if example else sentence


def _lines(data: dict[str, Any], indent: str, *, has_blocks: bool) -> Iterator[str]:
    for key, value in data.items():
        name = _provider_name(key) if has_blocks else key
        name = name if str(name).isidentifier() else json.dumps(name)
        inner = value if isinstance(value, list) and has_blocks else [value]
        if not (inner and all(isinstance(each, dict) for each in inner)):
            yield f"{indent}{name} = {json.dumps(value, default=str)}"
            continue
        is_block = has_blocks and key not in facts("terraform")["maps"]
        for each in inner:
            yield f"{indent}{name} {{" if is_block else f"{indent}{name} = {{"
            yield from _lines(each, indent + "  ", has_blocks=is_block)
            yield f"{indent}}}"


def _provider_name(field: str) -> str:
    if field not in _field_names():
        return field
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", field.replace("timeZone", "timezone")).lower()
    return name.removesuffix("s") if field in facts("terraform")["repeated"] else name


@cache
def _field_names() -> frozenset[str]:
    names, seen, waiting = set[str](), set[str](), [definitions(None).root]
    while waiting:
        type_name, schema = definitions(None).resolve(waiting.pop())
        if not type_name or type_name not in seen:
            seen.add(type_name)
            names.update(properties := schema.get("properties", {}))
            waiting += [*properties.values(), *filter(None, [schema.get("items")])]
    return frozenset(names)
