"""HCL's expressions. One that cannot be worked out gives a placeholder, named after it."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from tree_sitter import Node

from cronproof.inputs.origins.marked import Marked
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.unknowns import UNKNOWN, holds_unknown, is_unknown, unknown
from cronproof.inputs.terraform.functions import STRICT, TOLERANT
from cronproof.inputs.terraform.syntax import operands, parts, within, written
from cronproof.inputs.terraform.templates import template_value
from cronproof.inputs.terraform.values import NotKnown, Resource, pairs_of, to_bool, to_number, to_text

# What Python raises where Terraform would report an error, which `try` and `can` catch.
INVALID = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, ReadError)
_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_NUMERIC: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
}


class ModuleContext(Protocol):
    def named(self, name: str) -> Any:
        """What a name means in the module, or a function that gives its members, as for `var`."""

    def function(self, name: str) -> Callable[..., Any] | None:
        """One of those that read files."""

    def spend(self, value: Any = None) -> None:
        """Counts a step, and the size of what it made, against the limit."""


@dataclass(frozen=True)
class Scope:
    module: ModuleContext
    file: str
    names: Mapping[str, Any] = field(default_factory=dict)  # of loops, and `each` and `count`
    first_line: int = 1
    is_trying: bool = False

    def having(self, names: Mapping[str, Any]) -> "Scope":
        return replace(self, names={**self.names, **names})

    def value(self, node: Node) -> Any:
        self.module.spend()
        try:
            result = self._operation(list(_flat(node)))
            if callable(result):
                raise NotKnown
        except NotKnown:
            return unknown(written(node))
        except INVALID:
            if self.is_trying:
                raise
            return unknown(written(node))
        return result

    def iterated(self, names: list[str], node: Node, *, or_once: bool = False) -> Iterator["Scope"]:
        """A scope for each element, with the names of its key and value, or only of its value."""
        collection = self.value(node)
        if is_unknown(collection) and or_once:
            collection = {unknown(f"{written(node)} key"): unknown(written(node))}
        for pair in pairs_of(collection):
            yield self.having(dict(zip(names, pair[-len(names) :], strict=True)))

    def _operation(self, tokens: list[Node]) -> Any:
        """The grammar's own grouping of operators is not always HCL's."""
        for level in _LEVELS if tokens[1:] else ():
            for at in range(len(tokens) - 1, 0, -1):
                if tokens[at].type in level and (tokens[at - 1].is_named or tokens[at - 1].type == ")"):
                    return self._binary(tokens[at].type, self._operation(tokens[:at]), tokens[at + 1 :])
        if tokens[0].type in ("!", "-"):
            operand = _known(self._operation(tokens[1:]))
            return not to_bool(operand) if tokens[0].type == "!" else -to_number(operand)
        if tokens[0].type == "(":
            return self._traversed(self.value(tokens[1]), tokens[3:])
        return self._traversed(self._term(tokens[0]), tokens[1:])

    def _binary(self, sign: str, left: Any, rest: list[Node]) -> Any:
        if sign in ("&&", "||"):
            if not is_unknown(left) and to_bool(left) == (sign == "||"):
                return to_bool(left)
            right = to_bool(_known(self._operation(rest)))
            if right != (sign == "||"):
                _known(left)
            return right
        right = self._operation(rest)
        may_be_null = any(isinstance(each, str) and UNKNOWN.fullmatch(each) for each in (left, right))
        if may_be_null if None in (left, right) else holds_unknown([left, right]):
            raise NotKnown
        if sign in ("==", "!="):
            return bool(left == right) == (sign == "==")
        result = _NUMERIC[sign](to_number(left), to_number(right))
        return result if isinstance(result, bool) else to_number(result)

    def _traversed(self, value: Any, steps: list[Node]) -> Any:
        for at, step in enumerate(steps):
            if isinstance(value, str) and is_unknown(value):
                raise NotKnown
            if step.type == "splat":
                rest = [*parts(step.children[0])[1:], *steps[at + 1 :]]
                items = value if isinstance(value, list) else [value] * (value is not None)
                return [self._traversed(item, rest) for item in items]
            index = operands(step.children[0]) if step.type == "index" else []
            key = _known(self.value(index[0])) if index else written(step).strip(". \t\n")
            if callable(value):
                value = value(to_text(key))
            elif isinstance(value, list):
                value = value[int(key)]
            elif to_text(key) not in value and (isinstance(value, Resource) or any(map(is_unknown, value))):
                raise NotKnown
            else:
                value = value[to_text(key)]
        return value

    def _term(self, node: Node) -> Any:
        while node.type in ("literal_value", "collection_value", "template_expr", "for_expr"):
            node = parts(node)[0]
        match node.type:
            case "numeric_lit":
                return to_number(int(text) if (text := written(node)).isdigit() else text)
            case "bool_lit" | "null_lit":
                return {"true": True, "false": False}.get(written(node))
            case "string_lit" | "quoted_template" | "heredoc_template":
                return self._spent(template_value(node, self))
            case "variable_expr":
                return self.names[name] if (name := written(node)) in self.names else self.module.named(name)
            case "tuple":
                return self._spent([self.value(each) for each in operands(node)])
            case "object":
                return self._spent(self._object(node))
            case "conditional":
                return self._conditional(list(_branches(node)))
            case "function_call":
                return self._spent(self._call(node))
            case "for_tuple_expr" | "for_object_expr":
                return self._spent(self._for(node))
        raise NotKnown

    def _spent(self, value: Any) -> Any:
        self.module.spend(value)
        return value

    def _object(self, node: Node) -> Marked:
        result = Marked()
        for key, value in (operands(each) for each in node.children if each.type == "object_elem"):
            is_bare = [each.type for each in key.children] == ["variable_expr"]
            name = written(key) if is_bare else str(to_text(self.value(key)))
            result[name] = self.value(value)
            result.marks[name] = self.file, key.start_point.row + self.first_line
        return result

    def _conditional(self, chain: list[Node]) -> Any:
        while chain[1:] and not to_bool(_known(self.value(chain[0]))):
            chain = chain[2:]
        return self.value(chain[bool(chain[1:])])

    def _for(self, node: Node) -> Any:
        intro, *condition = [each for each in node.children if each.type in ("for_intro", "for_cond")]
        names = [written(each) for each in intro.children if each.type == "identifier"]
        rows = [
            [scope.value(each) for each in operands(node)]
            for scope in self.iterated(names, operands(intro)[0])
            if not condition or is_unknown(met := scope.value(operands(condition[0])[0])) or to_bool(met)
        ]
        if node.type == "for_tuple_expr":
            return [value for (value,) in rows]
        grouped: dict[str, Any] = {}
        for key, value in rows:
            grouped.setdefault(to_text(key), []).append(value)
        is_grouped = any(each.type == "ellipsis" for each in node.children)
        return grouped if is_grouped else {key: values[-1] for key, values in grouped.items()}

    def _call(self, node: Node) -> Any:
        name = written(node.children[0]).rpartition("::")[2]
        listed = [part for each in node.children if each.type == "function_arguments" for part in parts(each)]
        nodes = [each for each in listed if each.type == "expression"]
        if name in ("try", "can"):
            for each in nodes:
                try:
                    value = replace(self, is_trying=True).value(each)
                except INVALID:
                    continue
                return value if name == "try" else _known(value) is value
            return {"can": False}[name]
        if not (function := TOLERANT.get(name) or STRICT.get(name) or self.module.function(name)):
            raise NotKnown
        arguments = [self.value(each) for each in nodes]
        if listed and listed[-1].type == "ellipsis":
            arguments[-1:] = _known(arguments[-1])
        if name in STRICT and any(map(_is_open, arguments)):
            raise NotKnown
        return function(*arguments)


def _is_open(value: Any) -> bool:
    """Whether it, or a key or an element of it, is not known."""
    return any(map(is_unknown, value)) if isinstance(value, dict | list) else is_unknown(value)


def _known(value: Any) -> Any:
    if is_unknown(value):
        raise NotKnown
    return value


def _flat(node: Node) -> Iterator[Node]:
    for child in parts(node):
        yield from _flat(child) if child.type.endswith("operation") else [child]


def _branches(node: Node) -> Iterator[Node]:
    """`a ? b : c ? d : e` as a flat list, since the grammar groups it from the left."""
    first, *others = operands(node)
    yield from _branches(first.children[0]) if first.children[0].type == "conditional" else [first]
    yield from others


def with_defaults(value: Any, type_node: Node, scope: Scope) -> Any:
    """As a variable's type fills in its `optional` attributes."""
    call = type_node.children[0]
    if call.type != "function_call" or not isinstance(value, dict | list):
        return value
    inner = next(within(call, "expression"), type_node)
    if written(call.children[0]) == "object" and isinstance(value, dict):
        result = Marked(value, getattr(value, "marks", {}))
        for key, member in map(operands, within(inner, "object_elem")):
            name, default = written(key).strip('"'), list(within(member, "expression"))[1:]
            if result.get(name) is None:
                result[name] = scope.value(default[0]) if default else None
            result[name] = with_defaults(result[name], member, scope)
        return result
    if inner is type_node or written(call.children[0]) == "optional":
        return value if inner is type_node else with_defaults(value, inner, scope)
    if isinstance(value, dict):
        return {key: with_defaults(each, inner, scope) for key, each in value.items()}
    return [with_defaults(each, inner, scope) for each in value]
