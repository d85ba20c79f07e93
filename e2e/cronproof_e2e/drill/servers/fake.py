"""A fake HTTP service, as the drill file declares it. The requests that it accepts are the job's effects."""

import copy
import gzip
import hashlib
import json
import re
import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, ClassVar
from urllib.parse import unquote

from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import Protocol, generalised
from cronproof_e2e.drill.protocols.http import SAFE_METHODS, Http, HttpRequest, HttpResponse, serve_http
from cronproof_e2e.drill.servers.base import Port, Server, Site

_PUSHGATEWAY = "/metrics/job"  # what is pushed there tells of the work, and is none


@dataclass
class Accepted:
    """All that a fake remembers."""

    effects: dict[Hashable, Item] = field(default_factory=dict)
    by_key: dict[Hashable, tuple[Item, HttpResponse]] = field(default_factory=dict)
    objects: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """What a known service has made, by kind, for a job that looks before it writes."""


def fake_ports(declaration: Mapping[str, Any]) -> dict[str, int]:
    return {"http": 80, "https": 443, **declaration.get("ports", {})}


class Fake(Server):
    """A known service is a subclass, which answers as the real one does where the file is silent."""

    kind, tls_schemes = "fake", "https"
    IDEMPOTENCY: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, host: str, declaration: Mapping[str, Any]) -> None:
        super().__init__(host)
        self.ports = [Port(port, scheme == "https") for scheme, port in fake_ports(declaration).items()]
        self.accepted, self._snapshot = Accepted(), Accepted()
        self._answers: list[dict[str, Any]] = declaration.get("answers") or []
        self._idempotency = declaration.get("idempotencyKey", self.IDEMPOTENCY)
        self._unknown: list[str] = []
        self._lock = threading.Lock()

    def protocol(self, port: int) -> Protocol:
        return Http()

    def start(self, site: Site) -> None:
        super().start(site)
        self.local_port = site.serve(partial(serve_http, self._respond))

    def snapshot(self) -> None:
        self._snapshot = copy.deepcopy(self.accepted)

    def restore(self) -> None:
        with self._lock:
            self.accepted, self._unknown = copy.deepcopy(self._snapshot), []

    def items(self) -> Iterable[Item]:
        with self._lock:
            return list(self.accepted.effects.values())

    def complaints(self) -> Sequence[str]:
        return [f"Under `fakes`, nothing answers {asked}." for asked in dict.fromkeys(self._unknown)]

    def usual_response(self, request: HttpRequest) -> HttpResponse | None:
        """To a request that no entry of `answers` matches."""
        return None if self._answers else HttpResponse(body={})

    def refusal(self, request: HttpRequest) -> HttpResponse | None:
        """Where the service turns a request down for what it has accepted before."""
        return None

    def effect_key(self, request: HttpRequest) -> Hashable | None:
        """None for a request that is no effect. One effect replaces an earlier one with the same key."""
        if request.method in SAFE_METHODS or request.path.startswith(_PUSHGATEWAY):
            return None
        # By HTTP's own rule, a PUT or DELETE of one target replaces the one before it.
        return request.target if request.method in ("PUT", "DELETE") else object()

    def error(self, status: int, message: str) -> HttpResponse:
        return HttpResponse(status, {"error": {"message": message}})

    def _respond(self, request: HttpRequest) -> HttpResponse:
        with self._lock:
            item, key = item_of(request), self._idempotency_key(request)
            if key in self.accepted.by_key:
                return self._replay(item, *self.accepted.by_key[key])
            canned = self._canned(request)
            response = self.refusal(request)
            response = response or (_filled(canned, request) if canned else self.usual_response(request))
            if not response:
                self._unknown.append(f"{request.method} {self.name}{request.path}")
                return self.error(404, "The drill file has no answer for this request.")
            if response.status < 400:
                if key:
                    self.accepted.by_key[key] = item, response
                effect = self.effect_key(request)
                if "effect" in canned:
                    effect = object() if canned["effect"] else None
                if effect is not None:
                    self.accepted.effects[effect] = item
            return response

    def _replay(self, item: Item, first: Item, response: HttpResponse) -> HttpResponse:
        if item != first:
            return self.error(400, "This idempotency key was used for another request.")
        if status := self._idempotency.get("repeatStatus"):
            return self.error(status, "This idempotency key has been used.")
        return response._replace(headers={**response.headers, "Idempotent-Replayed": "true"})

    def _canned(self, request: HttpRequest) -> dict[str, Any]:
        asked = [f"{request.method} {unquote(target)}" for target in (request.path, request.target)]
        for canned in self._answers:
            if any(fnmatchcase(text, re.sub(r"[?\[]", r"[\g<0>]", canned["request"])) for text in asked):
                return canned
        return {}

    def _idempotency_key(self, request: HttpRequest) -> str:
        if request.method in SAFE_METHODS or not self._idempotency:
            return ""
        if "header" in self._idempotency:
            return request.headers.get(self._idempotency["header"].lower(), "")
        value = request.content()
        for name in self._idempotency["field"].split("."):
            value = value.get(name) if isinstance(value, dict) else None
        return "" if value is None else str(value)


def item_of(request: HttpRequest) -> Item:
    """The same for the same content, however it was spaced, ordered, packed or divided."""
    if request.body.startswith(b"\x1f\x8b"):
        with suppress(Exception):  # it only looks like gzip, or is cut short
            request = request._replace(body=gzip.decompress(request.body))
    body = request.body
    if (fields := request.content()) is not None:
        body = json.dumps(fields, sort_keys=True, ensure_ascii=False).encode(errors="replace")
    elif boundary := re.search(r'boundary="?([^";]+)', request.headers.get("content-type", "")):
        body = body.replace(boundary[1].encode("latin-1"), b"")
    path, target = generalised(unquote(request.path)), unquote(request.target)
    address = {} if path == target else {"url": target}
    return Item(f"{request.method} {path}", address | {"": content(body)})


def id_for(request: HttpRequest) -> str:
    """Made from the request, so it is the same in every run and the job may record it."""
    return hashlib.sha256(repr(item_of(request)).encode(errors="replace")).hexdigest()[:12]


def _filled(canned: Mapping[str, Any], request: HttpRequest) -> HttpResponse:
    body = json.loads(json.dumps(canned.get("body", {})).replace("$(ID)", id_for(request)))
    headers = {name: str(value) for name, value in canned.get("headers", {}).items()}
    return HttpResponse(canned.get("status", 200), body, headers)
