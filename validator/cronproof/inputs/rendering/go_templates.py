"""Go templates of other tools, evaluated by helm, which has the same language and Sprig's functions."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.untyped import Data, as_json, mapping_in

_STRING = r'"(?:\\.|[^"\\\n])*+"|`[^`]*+`'
ACTION = re.compile(rf"(\{{\{{(?:-\s)?)(/\*.*?\*/|(?:{_STRING}|.)*?)((?:\s-)?\}}\}})", re.DOTALL)
_KEYWORDS = re.compile(r"\s*(?:(?:else|if|with|range)\b\s*)*(?:\$\w*\s*(?:,\s*\$\w*\s*)?:?=)?")
_TOKEN = re.compile(rf"""{_STRING}|[(|]|\)(?:\.\w+)*|[^\s()|"`]+""")
_MAX_PARENTHESES = 200
_CHART = b"{apiVersion: v2, name: template, version: 1.0.0}"
_EVALUATOR = """{{- $filled := list }}
{{- range .Values.asked }}{{ $filled = append $filled (tpl .text .data) }}{{ end }}
filled: {{ toJson $filled }}
"""
_REMEDY = "mend the template, or name what it deploys under `targets` in .cronproof.yaml"


def evaluated(
    renderer: Renderer, asked: Sequence[tuple[str, Data]], functions: Mapping[str, str]
) -> list[str]:
    """Each template with its data. Raises CannotRender.

    `functions` are the tool's own, as template code that sets `$v` from `.`, the list of arguments.
    """
    texts = {text: _calling(text, functions) for text in {text for text, _ in asked}}
    values = as_json({"asked": [{"text": texts[text], "data": data} for text, data in asked]})
    definitions = "".join(
        f'{{{{ define "call.{name}" }}}}{{{{ $v := "" }}}}{code}{{{{ toJson (dict "v" $v) }}}}{{{{ end }}}}'
        for name, code in functions.items()
    )
    template, helm = definitions + _EVALUATOR, renderer.program("helm")

    def run() -> str:
        files = {"Chart.yaml": _CHART, "templates/t.yaml": template.encode(), "values.yaml": values.encode()}
        sealed = {"HELM_NO_PLUGINS": "1"}
        return renderer.run([helm, "template", "."], renderer.stage(files), sealed, _REMEDY)

    answers: list[str] = mapping_in(renderer.cached(helm, [values, template], run), "helm's answer")["filled"]
    return answers


def references(text: str) -> Iterator[tuple[str, ...]]:
    """The keys of each `.a.b` in the template."""
    for action in ACTION.finditer(text):
        for token in _TOKEN.findall(action[2]):
            if re.fullmatch(r"\$?(?:\.\w+)+", token):
                yield tuple(token.split(".")[1:])


def forgiving(text: str) -> str:
    """Where `.a` is missing, Go by default gives nothing for `.a.b`. helm does so only for `(.a).b`."""

    def stepwise(token: re.Match[str]) -> str:
        chain = re.fullmatch(r"((?:\$\w*)?\.[A-Za-z_]\w*)((?:\.\w+){1,20})", token[0])
        return "(" * chain[2].count(".") + chain[1] + chain[2].replace(".", ").") if chain else token[0]

    return ACTION.sub(lambda action: action[1] + _TOKEN.sub(stepwise, action[2]) + action[3], text)


def _calling(text: str, functions: Mapping[str, str]) -> str:
    """helm takes no new functions, so each call of one becomes an `include`."""

    def rewritten(action: re.Match[str]) -> str:
        start = keywords.end() if (keywords := _KEYWORDS.match(action[2])) else 0
        tokens = _TOKEN.findall(action[2], start)
        is_called = not functions.keys().isdisjoint(tokens) and not action[2].startswith("/*")
        if not is_called or tokens.count("(") > _MAX_PARENTHESES:
            return action[0]
        return f"{action[1]}{action[2][:start]} {_pipeline(iter(tokens), functions)[0]} {action[3]}"

    return ACTION.sub(rewritten, text)


def _pipeline(tokens: Iterator[str], functions: Mapping[str, str]) -> tuple[str, str]:
    """Reads up to a closing parenthesis, which it gives too, with the fields that follow it."""
    so_far, words = "", list[str]()
    while True:
        token = next(tokens, ")")
        if token == "(":
            words.append("({}{}".format(*_pipeline(tokens, functions)))
        elif token == "|" or token[0] == ")":
            if words and words[0] in functions:
                arguments = " ".join([*words[1:], f"({so_far})" if so_far else ""])
                so_far = f'(include "call.{words[0]}" (list {arguments}) | fromJson).v'
            else:
                so_far = " | ".join(filter(None, (so_far, " ".join(words))))
            if token != "|":
                return so_far, token
            words = []
        else:
            words.append(token)
