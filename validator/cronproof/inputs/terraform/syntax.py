"""HCL files as blocks and attributes, whose expressions are tree-sitter's nodes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from cronproof.inputs.origins.marked import Mark
from cronproof.inputs.repository import CannotRender


class Attribute(NamedTuple):
    expression: Node
    at: Mark


class Block(NamedTuple):
    type: str
    labels: tuple[str, ...]
    attributes: dict[str, Attribute]
    blocks: list["Block"]
    at: Mark
    last_line: int = 0

    def named(self, block_type: str) -> list["Block"]:
        return [block for block in self.blocks if block.type == block_type]


def parse(text: str, file: str, first_line: int = 1) -> Block:
    """The whole file, as a block with no name. Raises CannotRender."""
    root = Parser(_language()).parse(text.encode()).root_node
    if root.has_error:
        while inner := next((child for child in root.children if child.has_error), None):
            root = inner
        at = file, max(root.start_point.row + first_line, 1)
        raise CannotRender(f"{file}:{at[1]} cannot be parsed as HCL", "mend the file", at=at)
    return _block(root, file, first_line)


def parts(node: Node) -> list[Node]:
    return [child for child in node.children if child.type != "comment"]


def operands(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == "expression"]


def written(node: Node) -> str:
    return str(node.text or b"", "utf-8")


def within(node: Node, *types: str) -> Iterator[Node]:
    """The outermost nodes of these types."""
    for child in node.children:
        yield from [child] if child.type in types else within(child, *types)


@cache
def _language() -> Language:
    return Language(tree_sitter_hcl.language())


def _block(node: Node, file: str, first_line: int) -> Block:
    names = [written(each).strip('"') for each in node.children if each.type in ("identifier", "string_lit")]
    body = [child for each in node.children if each.type == "body" for child in each.children]
    return Block(
        names[0] if names else "",
        tuple(names[1:]),
        {
            written(each.children[0]): Attribute(operands(each)[0], (file, each.start_point.row + first_line))
            for each in body
            if each.type == "attribute"
        },
        [_block(each, file, first_line) for each in body if each.type == "block"],
        (file, node.start_point.row + first_line),
        node.end_point.row + first_line,
    )
