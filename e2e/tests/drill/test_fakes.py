"""A fake behind the proxy, on loopback, called by Python's own HTTP client."""

import base64
import gzip
import http.client
import json
import socket
import ssl

import pytest

from cronproof_e2e.drill.stage.trust import Authority

HOST = "api.example.com"
CHARGES = {"request": "POST /v1/charges", "status": 201, "body": {"id": "ch_$(ID)"}}


class Served:
    def __init__(self, order, declaration):
        self.order, authority = order, Authority()
        server = "127.0.0.1", self.order("fake", HOST, declaration)
        self.port = self.order("listen", 0, 0, HOST, server, authority.certificate_for(HOST))
        bundle = base64.b64decode(authority.config_map(False)["binaryData"]["ca.pem"]).decode()
        self.trust = ssl.create_default_context(cadata=bundle)
        self.trust.verify_flags |= ssl.VERIFY_X509_STRICT

    def connect(self, host=HOST):
        return self.trust.wrap_socket(
            socket.create_connection(("127.0.0.1", self.port), 60), server_hostname=host
        )

    def call(self, method, target, body=None, **headers):
        client = http.client.HTTPConnection(HOST)
        with self.connect() as client.sock:
            client.request(method, target, body, {name.replace("_", "-"): v for name, v in headers.items()})
            response = client.getresponse()
            return response.status, response.read().decode()

    @property
    def effects(self):
        return self.order("ledger")["effects"]


@pytest.fixture
def fake(order):
    return lambda **declaration: Served(order, declaration)


def test_accepted_writes_are_effects_however_they_are_written(fake):
    api = fake()
    assert api.call("GET", "/anything") == (200, "{}")
    api.call("POST", "/a", '{"b": 1, "a": "é"}'.encode())
    api.call("POST", "/a", iter([b'{"a":"\\u00e9",', b'"b":1}']))
    api.call("POST", "/a", gzip.compress('{"b":1,"a":"é"}'.encode()))
    api.call("POST", "/a", "b=1&a=x+y", Content_Type="application/x-www-form-urlencoded")
    assert api.effects == [
        *[f'POST {HOST}/a {{"a": "é", "b": 1}}'] * 3,
        f'POST {HOST}/a {{"a": "x y", "b": "1"}}',
    ]
    api.order("reset")
    assert api.effects == []


def test_a_put_replaces_and_a_large_body_is_named_by_its_digest(fake):
    api = fake()
    api.call("PUT", "/bucket/day.csv", "first")
    api.call("PUT", "/bucket/day.csv", b"\0" * 300_000)
    (effect,) = api.effects
    assert effect.startswith(f"PUT {HOST}/bucket/day.csv (300000 bytes, SHA-256 ")


def test_a_put_that_is_declared_an_effect_counts_each_time(fake):
    api = fake(answers=[{"request": "PUT /credit", "effect": True}])
    api.call("PUT", "/credit", "5")
    api.call("PUT", "/credit", "5")
    assert api.effects == [f"PUT {HOST}/credit 5"] * 2


def test_only_declared_requests_are_answered_and_refusals_are_no_effects(fake):
    query = {"request": "GET /v1/charges?order=7", "body": "seven"}
    others = [{"request": "POST /token", "effect": False}, {"request": "* /closed/*", "status": 402}]
    api = fake(answers=[CHARGES, query, *others])
    assert api.call("GET", "/v1/charges?order=7") == (200, "seven")
    assert [api.call("POST", path)[0] for path in ("/token", "/closed/1", "/v1/refunds")] == [200, 402, 404]
    assert api.order("ledger") == {"effects": [], "unknown": [f"POST {HOST}/v1/refunds"]}


def test_a_repeated_key_gets_the_first_answer_unless_the_request_differs(fake):
    api = fake(answers=[CHARGES], idempotencyKey={"header": "Idempotency-Key"})
    first = api.call("POST", "/v1/charges", "1", Idempotency_Key="a")
    assert (first[0], len(json.loads(first[1])["id"])) == (201, 15)
    assert api.call("POST", "/v1/charges", "1", idempotency_key="a") == first
    assert api.call("POST", "/v1/charges", "2", Idempotency_Key="a")[0] == 400
    assert len(api.effects) == 1
    assert api.call("POST", "/v1/charges", "2") == api.call("POST", "/v1/charges", "2") != first
    assert len(api.effects) == 3


def test_a_key_in_the_body_and_an_error_for_its_repeat(fake):
    api = fake(idempotencyKey={"field": "event.id", "repeatStatus": 400})
    assert [api.call("POST", "/", json.dumps({"event": {"id": n}}))[0] for n in (0, 1, 0)] == [200, 200, 400]
    assert len(api.effects) == 2


def test_a_lost_answer_leaves_its_effect(fake):
    api = fake()
    api.order("trap", {"match": {"verb": "POST"}, "nth": 1, "side": "answer", "fault": "cut", "options": {}})
    with pytest.raises(OSError):  # noqa: PT011
        api.call("POST", "/a")
    assert api.effects == [f"POST {HOST}/a"]


def test_a_client_that_waits_to_be_asked_for_the_body_is_asked(fake):
    api = fake()
    with api.connect() as client:
        client.sendall(b"PUT /a HTTP/1.1\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n")
        assert client.recv(99) == b"HTTP/1.1 100 Continue\r\n\r\n"
        client.sendall(b"hi")
        assert client.recv(99).startswith(b"HTTP/1.1 200")
    assert api.effects == [f"PUT {HOST}/a hi"]


def test_the_certificate_is_for_its_own_name_alone(fake):
    with pytest.raises(ssl.SSLCertVerificationError, match="mismatch"):
        fake().connect("other.example.com")
