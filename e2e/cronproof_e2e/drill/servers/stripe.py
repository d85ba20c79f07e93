"""A fake of Stripe's API, with its rules for idempotency keys and the identifiers of meter events."""

import re
from collections.abc import Hashable, Mapping
from typing import Any, ClassVar

from cronproof_e2e.drill.protocols.http import HttpRequest, HttpResponse
from cronproof_e2e.drill.servers.fake import Fake, id_for

# A collection, which may lie in a product; then perhaps an id or `search`; then perhaps an action.
_PATH = re.compile(
    r"/v\d/(?P<kind>(?:(?:billing|billing_portal|checkout|issuing|tax|treasury)/)?\w+)"
    r"(?:/(?P<id>[^/]+)(?:/(?P<action>.+))?)?"
)
_SEARCH_TERM = re.compile(r"""(\w+)(?:\[['"](.+?)['"]\])?:['"](.*?)['"]""")
_PAGING = ("limit", "expand", "starting_after", "ending_before", "page", "created")
_PREFIXES = {"payment_intents": "pi", "charges": "ch", "customers": "cus", "invoices": "in", "refunds": "re"}
_STATUS_AFTER = {"finalize": "open", "pay": "paid", "void": "void", "cancel": "canceled"}
_LONGEST_KEY = 255


class Stripe(Fake):
    IDEMPOTENCY: ClassVar[Mapping[str, Any]] = {"header": "Idempotency-Key"}

    def refusal(self, request: HttpRequest) -> HttpResponse | None:
        if len(request.headers.get("idempotency-key", "")) > _LONGEST_KEY:
            return self.error(400, f"An Idempotency-Key may have at most {_LONGEST_KEY} characters.")
        if (key := _meter_event(request)) in self.accepted.effects and key:
            return self.error(400, f"An event already exists with identifier {key[1]}.")
        return None

    def effect_key(self, request: HttpRequest) -> Hashable | None:
        found = _PATH.fullmatch(request.path)
        if request.method == "POST" and found and found["id"] and not found["action"]:
            return request.path, tuple(sorted(_parameters(request)))  # an update sets the same fields again
        return _meter_event(request) or super().effect_key(request)

    def error(self, status: int, message: str) -> HttpResponse:
        kind = "idempotency_error" if "idempotency key" in message else "invalid_request_error"
        return HttpResponse(status, {"error": {"type": kind, "message": message}})

    def usual_response(self, request: HttpRequest) -> HttpResponse | None:
        if not (found := _PATH.fullmatch(request.path)):
            return None
        kind, name, action = found.group("kind", "id", "action")
        made, fields = self.accepted.objects.setdefault(kind, []), _parameters(request)
        if request.method == "GET" and (name in (None, "search") or action):
            data = [] if action else [one for one in reversed(made) if _matches(one, fields)]
            page = "search_result" if name == "search" else "list"
            return HttpResponse(body={"object": page, "url": request.path, "has_more": False, "data": data})
        if not (stored := next((one for one in made if one["id"] == name), None)):
            # Any id is taken to exist, as the job may have it from its database.
            new = f"{_PREFIXES.get(kind, 'obj')}_{id_for(request)}"
            twins = sum(one["id"].startswith(new) for one in made)
            stored = {"id": name or f"{new}{twins or ''}", "object": kind.replace("/", ".").removesuffix("s")}
            stored |= {
                "livemode": False,
                "metadata": {},
                "status": "draft" if kind == "invoices" else "succeeded",
            }
            made += [] if name else [stored]
        if request.method == "POST":
            stored |= fields | ({"status": _STATUS_AFTER[action]} if action in _STATUS_AFTER else {})
        return HttpResponse(body=stored | ({"deleted": True} if request.method == "DELETE" else {}))


def _meter_event(request: HttpRequest) -> tuple[str, str] | None:
    is_event = request.method == "POST" and request.path.endswith("/billing/meter_events")
    identifier = _parameters(request).get("identifier") if is_event else None
    return ("meter event", str(identifier)) if identifier else None


def _parameters(request: HttpRequest) -> dict[str, Any]:
    """`metadata[order]=7` is nested, as the answer has it."""
    content, nested = request.content(), dict[str, Any]()
    for name, value in (request.query | (content if isinstance(content, dict) else {})).items():
        outer, _, inner = name.partition("[")
        if inner and isinstance(nested.setdefault(outer, {}), dict):
            nested[outer][inner.removesuffix("]")] = value
        else:
            nested[name] = int(value) if name in ("amount", "quantity") and str(value).isdecimal() else value
    return nested


def _matches(stored: Mapping[str, Any], filters: Mapping[str, Any]) -> bool:
    terms = _SEARCH_TERM.findall(str(filters.get("query", "")))
    terms += [(name, "", value) for name, value in filters.items() if name not in (*_PAGING, "query")]
    return all(
        str(stored.get(name, {}).get(key) if key else stored.get(name)) == str(value)
        for name, key, value in terms
    )
