"""What the proxy needs to know of a protocol."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Hashable, Mapping, Sequence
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
_LOCK = re.compile(r"(?<![a-z])(?<!skip )(?:(?:red|shed)?lock|lease|mutex)", re.IGNORECASE)

AFTER_THE_WORK = "504"
"""Of a request's `errors`, the one that a gateway gives although the server has done the work."""

ACCOUNTS, SETTINGS, NOTIFICATIONS = "(accounts)", "(settings)", "(notifications)"
"""What a request may leave `unread`. The brackets tell these from tables."""

LONGEST_LEASE = 3600
"""A key that lives longer, and is never given back, is a mark that something is done, and not a lock."""


class Lease(NamedTuple):
    """A lock that runs out by itself."""

    name: str
    seconds: float
    """0 where only the server's answer will tell."""
    unlock: bytes = b""
    """Ends it, when sent on a new connection. Without this, it has to be waited out."""
    inquiry: bytes = b""
    """Asks the server how long it lasts. `Protocol.lease_in` reads the answer."""
    is_certain: bool = True
    """False for what may as well be a cache or a mark. It then counts only if it is given back."""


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
    """False only if it surely changes nothing that outlasts the connection."""
    awaits_answer: bool = True
    """False for one that the protocol never answers, such as a publish with no confirm."""
    channel: Hashable = None
    """Where one connection carries several conversations, the one that this belongs to."""
    lease: Lease | None = None
    unread: str = ""
    """What it may change that its server's effects leave out, as `bookkeeping` would name it."""
    releases: Sequence[str] = ()
    """The names of the locks that it may give back."""
    errors: Mapping[str, bytes] = {}
    """Answers with which a server in trouble would turn it down, by a short name such as `500`."""
    may_hide_http: bool = False
    """It opens a connection whose HTTP requests, if it has any, cannot be told apart or answered."""


CONNECT = Request("connect", "connecting", "connect", commits=False)


class Piece(NamedTuple):
    """The next part of what the job has sent."""

    size: int = 0
    """How many bytes it takes up. 0 waits for more."""
    request: Request | None = None
    """None for bytes that are no step, such as a heartbeat or a goodbye."""
    reply: bytes = b""
    """What the proxy itself tells the job, such as `100 Continue`."""
    forward: bytes | None = None
    """What the server gets in place of those bytes."""
    starts_tls: bool = False
    """After `reply`, the job's side is TLS. The server's side stays as it is."""


class Answer(NamedTuple):
    data: bytes
    """What the job gets. It may be changed, or empty to keep a part back until more has come."""
    channels: Container[Hashable] | None = None
    """Those whose open requests it answers: None for all, and () for a greeting or a heartbeat."""


class Protocol(ABC):
    """One connection. Once a method raises, the rest of the connection is passed on unread."""

    OPENING: ClassVar[re.Pattern[bytes] | None] = None
    """The job's first bytes, by which the protocol is known on a Service of the user's own."""

    @abstractmethod
    def take(self, buffer: bytearray) -> Piece:
        """Read from the start of what is not yet taken. It never waits where the job may be waiting too."""

    def answered(self, data: bytes) -> Answer:
        """The server has sent this, perhaps before the job has said anything."""
        return Answer(data)

    def lease_in(self, answer: bytes) -> float:
        return 0


def generalised(text: str) -> str:
    """A path, a key or a value without the ids and numbers in it."""
    return _IDENTIFIER.sub("?", text[:1000])


def names_a_lock(text: str) -> bool:
    return bool(_LOCK.search(text))


def readable(data: bytes) -> str:
    text = data.decode(errors="replace")
    return f"({len(data)} bytes)" if re.search("[\0-\x08\ufffd]", text) else text
