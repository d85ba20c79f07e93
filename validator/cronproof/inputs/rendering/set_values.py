"""Helm's `--set` syntax, for tools that apply it between two layers of values, where helm's flag cannot."""

import re
from typing import Any

from cronproof.inputs.repository import CannotRender
from cronproof.inputs.untyped import Data

_SETTING = re.compile(r"((?:\\.|[^\\=,])++)=(?:\{((?:\\.|[^\\}])*+)\}|((?:\\.|[^\\,])*+))(?:,|\Z)", re.DOTALL)
_STEP = re.compile(r"\[(\d{1,4})\]|((?:\\.|[^\\.\[])++)", re.DOTALL)


def set_values(values: Data, settings: str, *, as_string: bool = False) -> None:
    """Applies `a.b[0]=c,d={e,f}` in place. Raises CannotRender."""
    position = 0
    while position < len(settings):
        if not (setting := _SETTING.match(settings, position)) or not _STEP.match(setting[1]):
            reason = (
                f"Helm cannot read the value of {settings.partition('=')[0]}, as a comma starts a new key"
            )
            raise CannotRender(reason, "write each comma as `\\,`", kind="broken")
        position = setting.end()
        steps = [int(index) if index else _unescaped(key) for index, key in _STEP.findall(setting[1])]
        items = re.findall(r"(?:\\.|[^\\,])+", setting[2] or "")
        value = (
            [_typed(each, as_string) for each in items]
            if setting[3] is None
            else _typed(setting[3], as_string)
        )
        _put(values, steps, value)


def _put(node: Any, steps: list[str | int], value: Any) -> Any:
    if not steps:
        return value
    step, *rest = steps
    if isinstance(step, int):
        node = node if isinstance(node, list) else []
        node += [None] * (step + 1 - len(node))
        node[step] = _put(node[step], rest, value)
    else:
        node = node if isinstance(node, dict) else {}
        node[step] = _put(node.get(step), rest, value)
    return node


def _typed(text: str, as_string: bool) -> Any:
    text = _unescaped(text)
    if not as_string and re.fullmatch(r"0|[-+]?[1-9][0-9]{0,17}", text):
        return int(text)
    return text if as_string else {"true": True, "false": False, "null": None}.get(text.lower(), text)


def _unescaped(text: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", text)


def escaped(value: str) -> str:
    """A value for `--set`, in which a comma would start another."""
    return re.sub(r"([\\,]|^\{)", r"\\\1", value)
