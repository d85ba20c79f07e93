"""Fill an ApplicationSet's parameters into a template.

Plain references are filled in here. A Go template that does more goes to helm.
"""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from cronproof.inputs.rendering.go_templates import ACTION, evaluated, forgiving, references
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.untyped import Data, as_text
from cronproof.support.keypaths import children_of, value_at, with_texts

_TAG = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_REFERENCE = re.compile(r"\s*(?:((?:\.\w+)+)|index\s+((?:\.\w+)+)\s+(\d+))\s*")
_NORMALIZE = '{{ $v = regexReplaceAll "[^-a-z0-9.]" (lower (last .)) "-" | trunc 253 | trimAll "-." }}'
_FUNCTIONS = {
    "normalize": _NORMALIZE,
    "slugify": _NORMALIZE + "{{ $size := 50 }}{{ if gt (len .) 1 }}{{ $size = int (first .) }}{{ end }}"
    "{{ if and (gt (len .) 2) (not (index . 1)) }}{{ $v = trunc $size $v }}{{ end }}"
    '{{ $v = regexReplaceAll "[-.]+" $v "-" | trimAll "-" }}'
    "{{ if and $size (gt (len $v) $size) }}"
    '{{ $v = regexReplaceAll "-[^-]*$" (trunc (int (add1 $size)) $v) "" | trunc $size }}{{ end }}',
    **{
        name: f'{{{{ fail "Argo CD has no function {name}" }}}}'
        for name in ("include", "required", "lookup", "toToml", "fromJsonArray")
    },
}


def normalised(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")


def flattened(node: Any, prefix: str = "") -> Data:
    """With keys such as `cluster.name`, as templates that are not Go's see them."""
    if not isinstance(node, dict | list):
        return {prefix[1:]: "<nil>" if node is None else _printed(node)}
    parts = (flattened(child, f"{prefix}.{key}") for key, child in children_of(node))
    return {name: value for part in parts for name, value in part.items()}


def _printed(value: Any) -> str:
    """Argo CD reads each number as a float, which Go prints with an exponent from a million on."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return as_text(value)
    number = Decimal(str(value)).normalize()
    if -4 <= number.adjusted() < 6:
        return f"{number:f}"
    return f"{number.scaleb(-number.adjusted()):f}e{number.adjusted():+03}"


def filled(
    renderer: Renderer, template: Any, parameter_sets: list[Data], *, is_go: bool, is_strict: bool = False
) -> list[Any]:
    """The template once for each set. Each of its strings is a template of its own. Raises CannotRender.

    `is_strict` is Go's `missingkey=error`.
    """
    if not is_go:
        return [with_texts(template, fill, fill) for fill in map(_filler, parameter_sets)]
    texts = list(dict.fromkeys(templates_in(template)))
    for text in texts if is_strict else ():
        # Past a condition or a loop, only Go knows which references are reached.
        sure = re.split(r"\{\{-?\s*(?:if|with|range|and|or|define)\b", text)[0]
        for key in filter(None, (missing_key(sure, parameters) for parameters in parameter_sets)):
            raise CannotRender(f"no generator gives {key}", "mend the ApplicationSet", kind="broken")
    results = [{text: _by_reference(text, parameters) for text in texts} for parameters in parameter_sets]
    if asked := [(at, text) for at, result in enumerate(results) for text in texts if result[text] is None]:
        spelt = {text: text if is_strict else forgiving(text) for text in texts}
        answers = evaluated(renderer, [(spelt[text], parameter_sets[at]) for at, text in asked], _FUNCTIONS)
        for (at, text), answer in zip(asked, answers, strict=True):
            results[at][text] = answer
    return [with_texts(template, fill, fill) for fill in map(_replacer, results)]


def templates_in(node: Any) -> Iterator[str]:
    """Keys are templates too."""
    yield from [node] if isinstance(node, str) and "{{" in node else []
    for pair in children_of(node):
        yield from chain(*map(templates_in, pair))


def _replacer(results: dict[str, str | None]) -> Callable[[str], str]:
    return lambda text: results.get(text, text) or ""


def missing_key(text: str, parameters: Data) -> str:
    """The first reference of a Go template that the parameters lack."""
    for keys in references(text):
        holder = value_at(parameters, keys[:-1])
        if not isinstance(holder, dict) or keys[-1] not in holder:
            return f".{'.'.join(keys)}"
    return ""


def _filler(parameters: Data) -> Callable[[str], str]:
    """A name that is not a parameter with a text stays as it is."""

    def replacement(tag: re.Match[str]) -> str:
        return value if isinstance(value := parameters.get(tag[1].strip()), str) else tag[0]

    return lambda text: _TAG.sub(replacement, text)


def _by_reference(text: str, parameters: Data) -> str | None:
    result, *parts = ACTION.split(text)
    for start, action, end, after in zip(*[iter(parts)] * 4, strict=True):
        if start + end != "{{}}" or not (match := _REFERENCE.fullmatch(action)):
            return None
        keys = (match[1] or match[2]).split(".")[1:]
        value = value_at(parameters, (*keys, *([int(match[3][:9])] if match[3] else [])))
        if isinstance(value, dict | list) or (value is None and match[3]):
            return None
        result += ("<no value>" if value is None else _printed(value)) + after
    return None if "{{" in ACTION.sub("", text) else result
