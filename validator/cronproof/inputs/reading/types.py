"""What the readers share: paths, positions, limits and their one error."""

from typing import Literal, NamedTuple

from cronproof.support.keypaths import KeyPath

Position = tuple[int, int]  # line and column, from 0
Marks = dict[tuple[int, str | int], Position]  # by the id of a mapping or list, and the key or index in it
ReadRule = Literal["yaml-syntax", "input-limit", "unreadable-file"]

MAX_FILE_BYTES = 512 * 2**20
MAX_DOCUMENT_CHARACTERS = 64 * 2**20
MAX_NESTING = 200
MAX_ALIAS_NODES = 1_000_000


class Duplicate(NamedTuple):
    path: KeyPath
    first: Position
    second: Position
    is_same: bool  # both have one value
    was_empty: bool  # the first has none


class ReadError(Exception):
    """Input that cannot be read. `rule` names the finding that reports it."""

    def __init__(
        self,
        message: str,
        position: Position = (0, 0),
        rule: ReadRule = "yaml-syntax",
    ) -> None:
        super().__init__(message)
        self.position = position
        self.rule = rule


def too_deep(position: Position) -> ReadError:
    return ReadError(f"nesting goes past the limit of {MAX_NESTING} levels", position, "input-limit")


def position_at(text: str, offset: int) -> Position:
    return text.count("\n", 0, offset), offset - text.rfind("\n", 0, offset) - 1
