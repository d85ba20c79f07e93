"""SQS, served by moto. A queue is made when it is first named, and its messages are the effects."""

import copy
import json
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import urlencode

from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.protocols.base import Protocol, Request
from cronproof_e2e.drill.protocols.http import TROUBLE, Http, HttpRequest, HttpResponse, refusals
from cronproof_e2e.drill.servers.aws import LOCK, REGION, USUAL_REGIONS, AwsServer, regions_in
from cronproof_e2e.drill.servers.base import Port
from cronproof_e2e.drill.servers.settings import JobSettings, ServerAddress

_HOST = f"sqs.{REGION}.amazonaws.com"
_ACCOUNT = "123456789012"
_EMPTY_POLL_SECONDS = 0.2


class Sqs(AwsServer):
    kind = "sqs"
    ports = (Port(443, is_tls=True), Port(80))
    tls_schemes, stem = "https", "SQS"
    url = f"https://{_HOST}/{_ACCOUNT}/{{}}"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._saved: dict[str, Any] = {}
        self._polled: set[str] = set()

    @classmethod
    def addresses_in(cls, settings: JobSettings) -> list[ServerAddress]:
        hosts = re.findall(r"\bsqs\.[a-z0-9-]+\.amazonaws\.com\b", settings.text)
        hosts += [_HOST] * bool(re.search(r"\bsqs://|\baws\s+sqs\b", settings.text))
        return [*super().addresses_in(settings), *map(ServerAddress, hosts)]

    def stand_at(self, addresses: Sequence[ServerAddress], settings: JobSettings) -> None:
        self.settings = settings
        names = [
            f"{form}.amazonaws.com" for at in regions_in(settings) for form in (f"sqs.{at}", f"{at}.queue")
        ]
        names += [f"sqs.{region}.amazonaws.com" for region in USUAL_REGIONS]
        super().stand_at([*addresses, *map(ServerAddress, [*names, "queue.amazonaws.com"])], settings)

    def protocol(self, port: int) -> Protocol:
        return SqsProtocol()

    def respond(self, request: HttpRequest) -> HttpResponse:
        action, queue, fields = _call(request)
        if action == "ReceiveMessage":  # a long poll would only make each trial wait
            self._polled.add(queue)
            encode = json.dumps if "x-amz-target" in request.headers else urlencode
            request = request._replace(body=encode(fields | {"WaitTimeSeconds": 0}).encode())
        with LOCK:
            if re.fullmatch(r"[\w.-]{1,80}", queue) and queue not in self._queues and action != "CreateQueue":
                fifo = {"FifoQueue": "true", "ContentBasedDeduplication": "true"}
                self._backend.create_queue(queue, **(fifo if queue.endswith(".fifo") else {}))
            response = self.ask_moto(request, _HOST)
        if action == "ReceiveMessage" and b"ReceiptHandle" not in response.body:
            time.sleep(_EMPTY_POLL_SECONDS)
        own = f"{request.headers.get('host', _HOST)}/{_ACCOUNT}"
        headers = {name: value for name, value in response.headers.items() if "crc32" not in name.lower()}
        return HttpResponse(
            response.status, response.body.replace(f"{_HOST}/{self.account}".encode(), own.encode()), headers
        )

    def snapshot(self) -> None:
        with LOCK:
            self._saved = _copied(self._queues)

    def restore(self) -> None:
        with LOCK:
            self._backend.queues = _copied(self._saved)

    def expire_claims(self) -> None:
        with LOCK:
            for queue in self._queues.values():
                for message in queue.pending_messages:
                    message.change_visibility(0)

    def holds_claims(self) -> bool:
        with LOCK:
            return any(not one.visible for queue in self._queues.values() for one in queue._messages)

    def items(self) -> Iterable[Item]:
        with LOCK:
            return [
                Item(name, {"": message.body, **_attributes(message)})
                for name, queue in self._queues.items()
                for message in queue._messages
            ]

    def backlog(self) -> int:
        return sum(item.collection in self._polled or not self._polled for item in self.items())

    @property
    def _backend(self) -> Any:
        from moto.sqs.models import sqs_backends

        return sqs_backends[self.account][REGION]

    @property
    def _queues(self) -> dict[str, Any]:
        return dict(self._backend.queues)


def _copied(queues: dict[str, Any]) -> dict[str, Any]:
    locks = (queue._messages_lock for queue in queues.values())
    return copy.deepcopy(queues, {id(lock): lock for lock in locks})


def _attributes(message: Any) -> dict[str, str]:
    return {name: str([*value.values()]) for name, value in message.message_attributes.items()}


def _call(request: HttpRequest) -> tuple[str, str, dict[str, Any]]:
    """The action, the queue and the fields, from the JSON protocol or the older one of forms."""
    fields = request.query | (found if isinstance(found := request.content(), dict) else {})
    action = request.headers.get("x-amz-target", "").rpartition(".")[2] or str(fields.get("Action", ""))
    return (
        action,
        str(fields.get("QueueName") or fields.get("QueueUrl", request.path)).rpartition("/")[2],
        fields,
    )


class SqsProtocol(Http):
    ERRORS = refusals(
        lambda status: {
            "__type": "InternalError" if status == 500 else "RequestThrottled",
            "message": TROUBLE,
        }
    )
    OPENING = None

    def describe(self, request: HttpRequest) -> Request:
        action, queue, fields = _call(request)
        entries = [fields, *fields.get("Entries", ())]
        bodies = [str(entry["MessageBody"]) for entry in entries if "MessageBody" in entry]
        text = " ".join([action, queue, *bodies])
        return Request(action, text, f"{action} {queue}", bodies, not action.startswith(("Get", "List")))
