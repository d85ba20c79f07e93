"""A server: all that a drill knows of one kind of thing that a job calls."""

import asyncio
import re
import typing
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple

from cronproof_e2e.clusters import Namespace, Object
from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.protocols.base import Protocol
from cronproof_e2e.drill.servers.settings import JobSettings, ServerAddress
from cronproof_e2e.images import Image

Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

CA_CONFIG_MAP = "cronproof-ca"
"""It holds the drill's certificate authority, as `ca.pem`."""


class Port(NamedTuple):
    """One that the job may connect to."""

    number: int
    is_tls: bool = False
    """The proxy ends TLS, with a certificate for the name that the job asked for."""


class Upstream(NamedTuple):
    """Where the proxy passes a connection on to."""

    host: str
    port: int
    is_local: bool = False
    """On this machine, and not in the cluster."""
    is_tls: bool = False


class Site(typing.Protocol):
    """Where a server stands, as the stage gives it."""

    namespace: Namespace
    host: str
    """The address of its Service in the cluster. Empty for a server with no Pod."""

    def forward(self, port: int) -> int:
        """A port on 127.0.0.1 that leads to this port of its Service, past the proxy."""

    def serve(self, handler: Handler) -> int:
        """Serve connections in this process, on the proxy's event loop. Returns the port on 127.0.0.1."""

    def run(self, script: str, stdin: str = "") -> str:
        """Run a script in its Pod, and return what it prints. Raises CronproofError if it fails."""


class Server(ABC):
    """Each stage has its own instance. Methods are called from the stage's thread, one at a time."""

    kind: ClassVar[str]
    """Its word under `servers`."""
    ports: Sequence[Port]
    hosts: Sequence[str] = ()
    """Real host names under which the job reaches it, beside its own name."""
    clock_can_move: ClassVar[bool] = False
    """Its processes bear it when their wall clock jumps, as they wait for no time of day."""
    has_timers: ClassVar[bool] = False
    """A lock in it can run out by a clock that is not moved."""
    can_adopt: ClassVar[bool] = False
    """It can also snapshot and read a Service of the user's that has its port, with no password."""
    workers_keep: ClassVar[Sequence[str]] = ()
    """Patterns for the collections in which workers keep their own records. `{}` is a worker's name."""
    schemes: ClassVar[str] = "(?!)"
    """A pattern for the schemes of the URLs that name such a server."""
    tls_schemes: ClassVar[str] = "(?!)"
    """Those of them that mean TLS from the first byte."""
    stem: ClassVar[str] = "(?!)"
    """A pattern for the word by which variables name it, as in MYSQL_HOST."""
    clients: ClassVar[str] = "(?!)"
    """A pattern for the programs that call it, and take its host as `-h` or `--host`."""
    url: ClassVar[str] = ""
    """What `--init` proposes for a URL that lies in a Secret. `{}` stands for the server's name."""
    is_database: ClassVar[bool] = False
    """DB_HOST and its like may name it too."""
    site: Site
    local_port = 0
    """From `site.serve`, for a server that runs in this process."""

    def __init__(self, name: str) -> None:
        self.name = name

    @classmethod
    def image(cls, architecture: str) -> Image | None:
        """None for a server that runs in this process, and has no Pod."""
        return None

    @property
    def is_started(self) -> bool:
        """One that is not only reads its protocol, on a Service of the user's."""
        return hasattr(self, "site")

    @classmethod
    def pod_ports(cls) -> list[int]:
        """Those of its Service. Empty for a server with no Pod."""
        return [cls.ports[0].number] if "image" in vars(cls) else []

    @classmethod
    def addresses_in(cls, settings: JobSettings) -> list[ServerAddress]:
        """Where the job's settings say that such a server is."""
        return [
            *settings.urls(cls.schemes),
            *settings.host_variables(cls.stem),
            *settings.host_flags(cls.clients),
        ]

    @classmethod
    def sql_loader(cls, database: str) -> str:
        """A script for its Pod that runs the SQL on its input, in this database if one is named."""
        return ""

    def stand_at(self, addresses: Sequence[ServerAddress], settings: JobSettings) -> None:
        """Take these real host names and ports too, so that the job's settings need no change."""
        self.hosts = list(dict.fromkeys(one.host for one in addresses if one.host != self.name))
        ports = {port.number: port for port in self.ports}
        for _, number, scheme in addresses:
            if re.fullmatch(self.tls_schemes, scheme):
                number = number or next(
                    (one.number for one in self.ports if one.is_tls), self.ports[0].number
                )
                ports[number] = Port(number, is_tls=True)
            elif number:
                ports.setdefault(number, Port(number))
        self.ports = list(ports.values())

    @abstractmethod
    def protocol(self, port: int) -> Protocol:
        """For a new connection. It is called, and used, on the proxy's event loop."""

    def prepare(self, pod: Object, address: str) -> None:  # noqa: B027
        """Change the spec of a Pod that calls it. `address` is the proxy's, in front of this server."""

    def start(self, site: Site) -> None:
        """Its Pod is ready and its first port is open."""
        self.site = site

    def upstream(self, port: int) -> Upstream:
        if self.local_port:
            return Upstream("127.0.0.1", self.local_port, is_local=True)
        return Upstream(self.site.host, self.ports[0].number)

    @abstractmethod
    def snapshot(self) -> None:
        """Remember what it holds. It is called once, after `setup`."""

    @abstractmethod
    def restore(self) -> None:
        """Hold just that again. It is called before every trial, so it must be quick."""

    @abstractmethod
    def items(self) -> Iterable[Item]:
        """All that it holds, without changing it. The stage takes differences, and masks what varies."""

    def advance_serials(self) -> None:  # noqa: B027
        """Skip some serial numbers, until `restore`, so that a run shows which values come from them."""

    def expire_claims(self) -> None:  # noqa: B027
        """Give back what an attempt that has ended still holds, as time would."""

    def holds_claims(self) -> bool:
        """It keeps an item out of sight for a client that has gone, until `expire_claims`."""
        return False

    def backlog(self) -> int:
        """How many messages a worker has yet to finish."""
        return 0

    def has_busy_worker(self) -> bool:
        """For work that `backlog` cannot count. It may also hold for a moment while there is none."""
        return False

    def complaints(self) -> Sequence[str]:
        """Sentences on what it could not serve since `restore`, for a run that went wrong."""
        return ()

    def close(self) -> None:  # noqa: B027
        """End what `start` began, if it was called."""
