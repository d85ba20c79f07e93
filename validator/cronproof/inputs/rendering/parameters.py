"""Fill an ApplicationSet's parameters into a template.

Plain references are filled in here. A Go template that does more goes to helm, which has the same functions.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.untyped import Data, as_json, as_text, mapping_in
from cronproof.support.keypaths import value_at

_ACTION = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_REFERENCE = re.compile(r"\s*(?:((?:\.\w+)+)|index\s+((?:\.\w+)+)\s+(\d+))\s*")
_EVALUATOR = {
    "Chart.yaml": b"{apiVersion: v2, name: parameters, version: 1.0.0}",
    "templates/filled.yaml": b"""{{- define "normalize" }}
{{- regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}
{{- end }}
{{- $filled := list }}
{{- range .Values.asked }}{{ $filled = append $filled (tpl .text .parameters) }}{{ end }}
filled: {{ toJson $filled }}
""",
}


def normalised(name: str) -> str:
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")


def flattened(node: Any, prefix: str = "") -> Data:
    """With keys such as `cluster.name`, as templates that are not Go's see them."""
    if not isinstance(node, dict | list):
        return {prefix[1:]: as_text(node)}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {
        name: value for key, child in children for name, value in flattened(child, f"{prefix}.{key}").items()
    }


def filled(renderer: Renderer, template: Any, parameter_sets: list[Data], *, is_go: bool) -> list[Any]:
    """The template once for each set. Each of its strings is a template of its own. Raises CannotRender."""
    if not is_go:
        return [_mapped(template, _filler(parameters)) for parameters in parameter_sets]
    texts = list(dict.fromkeys(text for text in _texts(template) if "{{" in text))
    results = [{text: _by_reference(text, parameters) for text in texts} for parameters in parameter_sets]
    asked = [(at, text) for at, result in enumerate(results) for text in texts if result[text] is None]
    if asked:
        answers = _by_helm(renderer, [(text, parameter_sets[at]) for at, text in asked])
        for (at, text), answer in zip(asked, answers, strict=True):
            results[at][text] = answer
    return [_mapped(template, lambda text: result.get(text, text) or "") for result in results]  # noqa: B023


def _filler(parameters: Data) -> Callable[[str], str]:
    """A name that is not a parameter stays as it is."""
    return lambda text: _ACTION.sub(lambda action: str(parameters.get(action[1].strip(), action[0])), text)


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for child in (*node, *node.values()) if isinstance(node, dict) else node:
            yield from _texts(child)


def _mapped(node: Any, change: Callable[[str], str]) -> Any:
    if isinstance(node, dict):
        return {change(key): _mapped(value, change) for key, value in node.items()}
    if isinstance(node, list):
        return [_mapped(item, change) for item in node]
    return change(node) if isinstance(node, str) else node


def _by_reference(text: str, parameters: Data) -> str | None:
    parts = _ACTION.split(text)
    for at in range(1, len(parts), 2):
        if not (match := _REFERENCE.fullmatch(parts[at])):
            return None
        value = value_at(
            parameters, (*(match[1] or match[2]).split(".")[1:], *([int(match[3][:9])] if match[3] else []))
        )
        if not isinstance(value, str | int):
            return None
        parts[at] = as_text(value)
    return "".join(parts)


def _by_helm(renderer: Renderer, asked: list[tuple[str, Data]]) -> list[str]:
    def with_argos_functions(text: str) -> str:
        return _ACTION.sub(
            lambda action: re.sub(r"(?<![.\w\"])normalize\b", 'include "normalize"', action[0]), text
        )

    values = as_json(
        {"asked": [{"text": with_argos_functions(text), "parameters": each} for text, each in asked]}
    )
    helm, remedy = (
        renderer.program("helm"),
        "mend the template, or name what it deploys under `targets` in .cronproof.yaml",
    )

    def run() -> str:
        return renderer.run(
            [helm, "template", "."],
            renderer.stage(_EVALUATOR | {"values.yaml": values.encode()}),
            {"HELM_NO_PLUGINS": "1"},
            remedy,
        )

    answers: list[str] = mapping_in(
        renderer.cached(helm, [values, *_EVALUATOR.values()], run), "helm's answer"
    )["filled"]
    return answers
