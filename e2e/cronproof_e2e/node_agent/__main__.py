"""One agent, for one namespace. Its standard input is its connection to the drill.

An order is a method's name and its arguments. `drill.runners.agent` is the other end.
"""

import itertools
import os
import pickle
import shutil
import signal
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from cronproof_e2e.node_agent import clock, seccomp, trace_socket
from cronproof_e2e.node_agent.container import SCRATCH, RuncContainer, execute, processes_of
from cronproof_e2e.node_agent.tracer import Tracer, TraceScope


class Agent:
    def __init__(self, drill: Connection) -> None:
        self._drill, self._lock = drill, threading.Lock()
        self._namespace, self._claims = drill.recv()
        self._clock_offset, self._with_peers = 0, True
        self._containers: dict[str, RuncContainer] = {}
        self._answers: dict[int, Callable[[int], None]] = {}
        self._numbers = itertools.count()
        wrappers = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        wrappers.bind(trace_socket(self._namespace))
        wrappers.listen()
        threading.Thread(target=self._serve_wrappers, args=[wrappers], daemon=True).start()
        self._report("done", None)

    def obey(self) -> None:
        try:
            with suppress(EOFError, ConnectionError):
                while True:
                    order, *arguments = self._drill.recv()
                    getattr(self, order)(*arguments)
        finally:
            Path(trace_socket(self._namespace)).unlink()
            for container in list(self._containers.values()):
                container.send_signal(signal.SIGKILL)
            for thread in threading.enumerate():
                if thread is not threading.current_thread() and not thread.daemon:
                    thread.join()
            shutil.rmtree(SCRATCH / self._namespace, ignore_errors=True)

    def start(self, key: str, caller: str, template: str, pod: str, renames: Mapping[str, str]) -> None:
        try:
            container = self._containers[key] = RuncContainer(template, f"{self._namespace}/{pod}", renames)
        except OSError as error:
            self._report("exit", key, 128, f"cannot start the container: {error}".encode())
            return
        watched = self._watched(container.name)

        def start() -> None:
            if watched.calls:
                listeners.append(seccomp.install(watched.calls))
            container.start()

        listeners: list[int] = []
        # A filter stays with its thread, so that thread does nothing else.
        (thread := threading.Thread(target=start)).start()
        thread.join()
        for listener in listeners:
            self._trace(listener, caller, watched)
        threading.Thread(target=self._await_exit, args=[key]).start()

    def send_signal(self, key: str, number: int) -> None:
        if container := self._containers.get(key):
            container.send_signal(number)
        self._report("done", None)

    def freeze(self, key: str, frozen: bool) -> None:
        """By signal: cgroup v2's freezer waits in vain for a process whose system call is being held."""
        with suppress(FileNotFoundError):  # it has ended
            for pid in processes_of(self._containers.get(key, key)):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGSTOP if frozen else signal.SIGCONT)
        self._report("done", None)

    def log(self, key: str) -> None:
        container = self._containers.get(key)
        self._report("done", container.log() if container else b"")

    def execute(self, *arguments: Any) -> None:
        """In a thread, as a job's operation on a file may be waiting for its answer."""
        threading.Thread(target=lambda: self._report("done", execute(*arguments)), daemon=True).start()

    def forget(self) -> None:
        shutil.rmtree(SCRATCH / self._namespace, ignore_errors=True)

    def answer(self, number: int, error: int) -> None:
        self._answers.pop(number)(error)

    def ignore_peers(self) -> None:
        """Of the containers that start from now on."""
        self._with_peers = False

    def move_clock(self, seconds: int, servers: Sequence[str]) -> None:
        """For the containers that start from now on, and for these that are running."""
        self._clock_offset, is_moved = seconds, True
        for container in servers:
            try:
                for pid in processes_of(container):
                    with suppress(FileNotFoundError, ProcessLookupError):
                        clock.move(pid, seconds)
            except OSError:
                is_moved = False
        self._report("done", is_moved)

    def _watched(self, container: str) -> TraceScope:
        return TraceScope(self._claims.get(container, {}), self._clock_offset, self._with_peers)

    def _trace(self, listener: int, caller: str, watched: TraceScope) -> None:
        def ask(claim: str, verb: str, paths: Sequence[str], answer: Callable[[int], None]) -> None:
            self._answers[number := next(self._numbers)] = answer
            self._report("file", number, caller, claim, verb, paths)

        Tracer(listener, watched, ask, self._report).start()

    def _serve_wrappers(self, wrappers: socket.socket) -> None:
        while True:
            with wrappers.accept()[0] as wrapper, suppress(OSError, EOFError):
                caller, container = pickle.loads(wrapper.recv(2**16))
                watched = self._watched(container)
                wrapper.send(pickle.dumps(watched.calls))
                for listener in socket.recv_fds(wrapper, 16, 1)[1]:
                    os.set_inheritable(listener, False)
                    self._trace(listener, caller, watched)

    def _await_exit(self, key: str) -> None:
        container = self._containers[key]
        self._report("exit", key, container.wait(), container.log())
        self._containers.pop(key).remove()

    def _report(self, *message: object) -> None:
        with self._lock, suppress(OSError):
            self._drill.send(message)


if __name__ == "__main__":
    connection = Connection(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # the containers inherit it
    Agent(connection).obey()
