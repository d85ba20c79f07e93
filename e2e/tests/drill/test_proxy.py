"""The proxy and its forwarder, on loopback, in front of a server that echoes."""

import ast
import errno
import queue
import select
import socket
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from cronproof_e2e.drill.protocols.base import Request
from cronproof_e2e.drill.protocols.http import Http
from cronproof_e2e.drill.protocols.opaque import Opaque
from cronproof_e2e.drill.proxy import faults, forwarder
from cronproof_e2e.drill.proxy.traffic import Trap
from cronproof_e2e.drill.record import Step
from cronproof_e2e.waiting import wait_until


class Echo:
    def __init__(self, proxy, listen):
        self.proxy, self.received, self.connections = proxy, [], []
        port = proxy.serve(self.serve)
        self.ports = {
            (name, caller): listen(port, protocol, name, caller)
            for name, protocol in {"a": Opaque, "b": Opaque, "web": Http}.items()
            for caller in ("first", "second")
        }

    async def serve(self, reader, writer):
        while line := await reader.readline():
            self.received.append(line.strip().decode())
            writer.write(b"" if line.startswith(b"PUB") else line)
        writer.close()

    def trap(self, server, nth, side="answer", fault=faults.hold):
        self.proxy.first.traps.append(Trap(server, {}, nth, side, fault))

    def call(self, server, text, caller="first"):
        connection = socket.create_connection(("127.0.0.1", self.ports[server, caller]), timeout=60)
        connection.sendall(f"{text}\n".encode())
        self.connections.append(connection)
        return connection

    def held(self, server, text):
        connection = self.call(server, text)
        wait_until(lambda: self.proxy.first.struck, "the trap", interval=0.001)
        return connection


def answer(connection):
    with suppress(ConnectionResetError), connection.makefile() as lines:
        return lines.readline().strip()
    return ""


def is_waiting(connection):
    return not select.select([connection], [], [], 0)[0]


@pytest.fixture
def echo(proxy, listen):
    yield (made := Echo(proxy, listen))
    for connection in made.connections:
        connection.close()


def test_a_patient_answer_waits_until_another_call_overtakes_it(echo, proxy):
    assert answer(echo.call("a", "quick")) == "quick"
    proxy.do(proxy.first.release, 0, {("a", proxy.first.steps[0].request.shape): 600})
    early = echo.call("a", "early")
    wait_until(lambda: not proxy.first.patience, "the answer to be kept", interval=0.001)
    assert is_waiting(early)
    assert (answer(echo.call("a", "late")), answer(early)) == ("late", "early")
    assert [step.is_overtaken for step in proxy.first.steps] == [False, True, False]


def test_the_server_has_done_the_call_whose_answer_is_held(echo, proxy):
    echo.trap("b", 1)
    assert answer(echo.call("a", "one")) == "one"
    held = echo.held("b", "two")
    assert (echo.received, is_waiting(held)) == (["one", "two"], True)
    proxy.do(proxy.first.release)
    assert answer(held) == "two"
    assert [step.target for step in proxy.first.steps] == ["a", "b"]


def test_a_hung_server_takes_connections_while_the_others_answer(echo, proxy):
    echo.trap("a", 1, fault=faults.hold_server)
    caught, later = echo.held("a", "caught"), echo.call("a", "later")
    assert answer(echo.call("b", "other")) == "other"
    assert (echo.received, is_waiting(later)) == (["caught", "other"], True)
    proxy.do(proxy.first.cut)
    assert answer(caught) == ""


def test_a_second_run_can_pass_the_first_which_cannot_get_round_by_a_new_connection(echo):
    echo.trap("a", 1)
    first, renewal = echo.held("a", "first"), echo.call("b", "renewal")
    assert answer(echo.call("a", "second", "second")) == "second"
    assert is_waiting(first)
    assert is_waiting(renewal)


def test_a_cut_falls_before_or_after_the_work_and_only_once(echo):
    echo.trap("a", 1, "request", faults.cut)
    echo.trap("a", 1, "answer", faults.cut)
    assert [answer(echo.call("a", text)) for text in ("refused", "lost", "again")] == ["", "", "again"]
    assert echo.received == ["lost", "again"]


def test_a_write_that_gets_no_answer_is_a_step(echo, proxy):
    echo.trap("a", 1, "sent")
    echo.held("a", "PUB one")
    wait_until(lambda: echo.received, "the message", interval=0.001)
    assert [step.is_answered for step in proxy.first.steps] == [False]


def test_an_http_error_comes_in_the_servers_place(echo):
    echo.trap("web", 1, "request", partial(faults.error, name="429"))
    assert answer(echo.call("web", "GET / HTTP/1.1\r\nHost: web\r\n\r")) == "HTTP/1.1 429 Too Many Requests"
    assert echo.received == []


def test_bytes_that_only_begin_like_a_protocol_still_arrive(echo):
    assert answer(echo.call("web", "GET /\r\n\r")) == "GET /"


def test_a_disk_that_is_full_stays_so_but_lets_files_be_removed(proxy):
    proxy.first.traps.append(Trap("claim", {"verb": "write"}, 1, "request", faults.full_disk))
    answers, errors = queue.SimpleQueue(), []
    for verb in ("create", "write", "create", "remove"):
        proxy.touch_file("first", Step("claim", Request(verb, verb), is_file=True), answers.put)
        errors.append(answers.get(timeout=60))
    assert errors == [0, errno.ENOSPC, errno.ENOSPC, 0]


def test_the_forwarder_is_written_for_python_3_9_and_its_standard_library():
    source = Path(forwarder.__file__).read_text()
    ast.parse(source, feature_version=(3, 9))
    assert "cronproof" not in source
