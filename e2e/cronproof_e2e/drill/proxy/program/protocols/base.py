"""What the relay needs to know of a protocol."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

# Words stay, and so does a name such as `v2` or `form1099`.
_IDENTIFIER = re.compile(
    r"""[\w.+-]{1,64}(?:@|%40)[\w.-]+  # an e-mail address
    | (?<![a-z0-9]) (?:
        [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
      | \d[\dTZ]*  # a number, or a piece of a time
      | (?=[a-f]*\d)[0-9a-f]{6,}
      | (?=[a-z0-9]{8})[a-z]*\d+[a-z]+\d[a-z0-9]*  # letters and digits at random
    ) (?![a-z0-9])""",
    re.IGNORECASE | re.VERBOSE,
)


class Request(NamedTuple):
    verb: str
    """Such as POST or UPDATE."""
    text: str
    """For people, with its values."""
    shape: str = ""
    """The same for two requests only if they differ in no more than their data. Empty if that is unknown."""
    values: Sequence[str] = ()
    """The data, in a fixed order."""
    commits: bool = True
    """False if it cannot change anything that outlasts the connection."""
    lock: str = ""
    lease: float = 0
    """For how many seconds it takes the lock."""
    unlock: bytes = b""
    """Ends that lease, when sent on a new connection."""
    inquiry: bytes = b""
    """Asks the server for a lease that the request does not show. `lease_in` reads the answer."""


CONNECT = Request("connect", "connecting", "connect", commits=False)


class Protocol(ABC):
    """One connection, from the job's side. A method that raises leaves the rest of it opaque."""

    OPENING: ClassVar[re.Pattern[bytes]]

    @abstractmethod
    def take(self, buffer: bytearray) -> tuple[int, Request | None]:
        """How many bytes can be passed on as one piece, and the request that they make, if they are a step.

        0 waits for more. It never waits where the job could be waiting for the server.
        """

    def interim(self, buffer: bytearray) -> bytes:
        """What the job must be told before it sends the rest of a request."""
        return b""

    def answered(self, data: bytes) -> None:  # noqa: B027
        """The server has sent this. It must not raise."""

    def lease_in(self, answer: bytes) -> float:
        return 0


def generalised(text: str) -> str:
    """A path, a key or a value without the ids and numbers in it."""
    return _IDENTIFIER.sub("?", text[:1000])


def readable(data: bytes) -> str:
    text = data.decode(errors="replace")
    return f"({len(data)} bytes)" if re.search("[\0-\x08\ufffd]", text) else text
