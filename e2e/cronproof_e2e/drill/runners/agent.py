"""The drill's end of the connection to a `cronproof_e2e.node_agent`."""

import queue
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from cronproof.support.errors import CronproofError

OnFile = Callable[[Any, str, str, Sequence[str], Callable[[int], None]], None]
"""It gets the caller, the claim, the verb, the paths, and what to call with 0 or an error's number."""

_LOST = "lost the connection to the drill's agent on the node"


class AgentClient:
    def __init__(
        self,
        connection: socket.socket,
        namespace: str,
        claims: Mapping[str, Mapping[str, str]],
        on_file: OnFile,
        tell: Callable[[], None],
    ) -> None:
        """`claims` has, for each container, what `tracer.TraceScope` needs."""
        self.exits: dict[str, tuple[int, bytes]] = {}
        """The code and the log of each container that has ended."""
        self.has_missed_a_clock = False
        self.peers: set[tuple[str, int]] = set()
        """The addresses and ports that the containers have connected or sent to."""
        self._socket, self._agent = connection, Connection(connection.dup().detach())
        self._on_file, self._tell = on_file, tell
        self._lock, self._answers = threading.Lock(), queue.SimpleQueue[Any]()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.ask(namespace, claims)

    def send(self, *order: object) -> None:
        with self._lock, suppress(OSError):
            self._agent.send(order)

    def ask(self, *order: object) -> Any:
        self.send(*order)
        if (answer := self._answers.get()) is _LOST:
            self._answers.put(_LOST)
            raise CronproofError(_LOST)
        return answer

    def check(self) -> None:
        if not self._reader.is_alive():
            raise CronproofError(_LOST)

    def close(self) -> None:
        """The agent then ends its containers."""
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _read(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                match self._agent.recv():
                    case "done", answer:
                        self._answers.put(answer)
                    case "exit", key, code, log:
                        self.exits[key] = code, log
                        self._tell()
                    case "file", number, caller, claim, verb, paths:
                        self._on_file(caller, claim, verb, paths, partial(self.send, "answer", number))
                    case "peer", host, port:
                        self.peers.add((host, port))
                    case "clock", is_moved:
                        self.has_missed_a_clock |= not is_moved
        self._answers.put(_LOST)
        with self._lock:
            self._agent.close()
