"""HTTP/1: reading requests, and answering them for the servers that run in this process."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from http.client import responses
from typing import Any, ClassVar, NamedTuple
from urllib.parse import parse_qsl, unquote

from cronproof_e2e.drill.protocols.base import Piece, Protocol, Request, generalised, readable

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
TROUBLE = "This error comes from a cronproof drill."
_CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"
_FOR_ONE_HOP = ("expect", "transfer-encoding")
_LONGEST_HEAD = 2**20


class HttpRequest(NamedTuple):
    method: str
    target: str
    headers: dict[str, str]  # with their names in lower case
    body: bytes

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @property
    def query(self) -> dict[str, Any]:
        return _form(self.target.partition("?")[2])

    def content(self) -> Any:
        """The fields of a form or the value of JSON; else None."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        if "x-www-form-urlencoded" in self.headers.get("content-type", ""):
            return _form(self.body.decode(errors="replace"))
        return None

    def encoded(self) -> bytes:
        headers = {**self.headers, "content-length": str(len(self.body))}
        lines = [f"{name}: {value}" for name, value in headers.items() if name not in _FOR_ONE_HOP]
        return (
            "\r\n".join([f"{self.method} {self.target} HTTP/1.1", *lines, "", ""]).encode("latin-1")
            + self.body
        )


class HttpResponse(NamedTuple):
    status: int = 200
    body: Any = b""
    """Bytes, text, or any other value as JSON."""
    headers: Mapping[str, str] = {}

    def encoded(self, is_head: bool = False) -> bytes:
        body, headers = self.body, {}
        if not isinstance(body, bytes):
            headers["Content-Type"] = "text/plain" if isinstance(body, str) else "application/json"
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        if self.status not in (204, 304):
            headers["Content-Length"] = str(len(body))
        given = {name.lower() for name in self.headers}  # their case stays: S3's clients show it
        headers = {name: value for name, value in headers.items() if name.lower() not in given} | {
            **self.headers
        }
        status = f"HTTP/1.1 {self.status} {responses.get(self.status, 'Unknown')}"
        head = "\r\n".join([status, *map(": ".join, headers.items()), "", ""]).encode()
        return head if is_head or self.status in (204, 304) else head + body


def refusals(body: Callable[[int], Any], throttled: int = 429) -> dict[str, bytes]:
    """What a service in trouble answers, given its body for each status."""
    headers: dict[int, dict[str, str]] = {500: {}, throttled: {"Retry-After": "1"}, 504: {}}
    return {
        str(status): HttpResponse(status, body(status), {"Connection": "close", **more}).encoded()
        for status, more in headers.items()
    }


class Http(Protocol):
    OPENING: ClassVar[re.Pattern[bytes] | None] = re.compile(
        rb"(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) (?:/|http)"
    )
    ERRORS = refusals(lambda _: {"error": {"message": TROUBLE}})

    def __init__(self) -> None:
        self._reader = _RequestReader()
        self._was_asked_for_body = self._is_upgraded = False

    def take(self, buffer: bytearray) -> Piece:
        if self._is_upgraded:
            raise ValueError("the rest is another protocol")
        if not (request := self._reader.read(buffer)):
            # The server cannot ask for the body, as it sees no request until that is whole.
            if self._reader.parser.they_are_waiting_for_100_continue and not self._was_asked_for_body:
                self._was_asked_for_body = True
                return Piece(reply=_CONTINUE)
            return Piece()
        self._is_upgraded = request.headers.get("upgrade", "h2c") != "h2c"
        size, self._reader, self._was_asked_for_body = self._reader.size, _RequestReader(), False
        sent = self.rewritten(request)
        forward = sent.encoded() if sent != request or "expect" in request.headers else None
        return Piece(size, self.describe(request)._replace(errors=self.ERRORS), forward=forward)

    def rewritten(self, request: HttpRequest) -> HttpRequest:
        """What the server gets."""
        return request

    def describe(self, request: HttpRequest) -> Request:
        """The step that it is. A service with words of its own overrides this."""
        content = request.content()
        leaves = sorted([*_leaves(request.query, ""), *_leaves(content, "")], key=lambda leaf: leaf[0])
        # Where an API has one path, a word among the fields says what is asked.
        fields = dict.fromkeys(f"{key}={generalised(value)}" for key, value in leaves)
        operation = request.headers.get("x-amz-target") or request.headers.get("soapaction", "")
        shape = " ".join([request.method, generalised(request.path), operation, *fields])
        if content is None:
            shape += generalised(readable(request.body))
        body = readable(request.body) if content is None else json.dumps(content, ensure_ascii=False)
        text = f"{request.method} {unquote(request.target)} {body}".strip()
        values = [value for _, value in leaves]
        return Request(request.method, text, shape, values, commits=request.method not in SAFE_METHODS)


async def serve_http(
    respond: Callable[[HttpRequest], HttpResponse], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """`respond` runs in a thread, so it may wait."""
    import h11

    buffer, requests = bytearray(), _RequestReader()
    try:
        with suppress(OSError, h11.ProtocolError):
            while data := await reader.read(2**16):
                buffer += data
                while buffer and (request := requests.read(buffer)):
                    del buffer[: requests.size]
                    response = await asyncio.to_thread(respond, request)
                    writer.write(response.encoded(request.method == "HEAD"))
                    if requests.parser.their_state is h11.MUST_CLOSE:
                        return
                    requests = _RequestReader()
    finally:
        writer.close()


class _RequestReader:
    """Reads one request from the start of a buffer that grows."""

    def __init__(self) -> None:
        import h11

        self.parser = h11.Connection(h11.SERVER, _LONGEST_HEAD)
        self.size = 0
        self._head: h11.Request | None = None
        self._body = bytearray()

    def read(self, buffer: bytearray) -> HttpRequest | None:
        import h11

        if len(buffer) > self.size:  # h11 takes no bytes for the end of the stream
            self.parser.receive_data(bytes(buffer[self.size :]))
        self.size = len(buffer)
        while (event := self.parser.next_event()) is not h11.NEED_DATA:
            if isinstance(event, h11.Request):
                self._head = event
            elif isinstance(event, h11.Data):
                self._body += event.data
            elif head := self._head:
                self.size -= len(self.parser.trailing_data[0])
                headers: dict[str, str] = {}
                for name, value in ((name.decode(), value.decode("latin-1")) for name, value in head.headers):
                    headers[name] = f"{headers[name]}, {value}" if name in headers else value
                return HttpRequest(head.method.decode(), head.target.decode(), headers, bytes(self._body))
        return None


def _form(text: str) -> dict[str, Any]:
    fields: dict[str, list[str]] = {}
    for name, value in parse_qsl(text, keep_blank_values=True):
        fields.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def _leaves(node: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _leaves(child, f"{path}.{generalised(key)}")
    elif isinstance(node, list):
        for child in node:
            yield from _leaves(child, path)
    elif path or node is not None:
        yield path, str(node)
