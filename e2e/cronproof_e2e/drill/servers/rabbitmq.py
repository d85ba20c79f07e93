"""RabbitMQ. Any login becomes guest's, all virtual hosts are one, and queued messages are the effects."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.amqp import AmqpProtocol
from cronproof_e2e.drill.protocols.base import Protocol
from cronproof_e2e.drill.servers.base import Port, Server, Site
from cronproof_e2e.images import Image, rabbitmq_image

_PORT, _MANAGEMENT_PORT = 5672, 15672
_UNROUTED = "unrouted"
_CHATTER = r"celeryev|pidbox"  # between Celery's workers
_ALL_MESSAGES = {"count": 100_000, "ackmode": "ack_requeue_true", "encoding": "base64"}


class Rabbitmq(Server):
    kind = "rabbitmq"
    ports = (Port(_PORT), Port(5671, is_tls=True))
    schemes, tls_schemes, stem, url = "(py)?amqps?", "amqps", "RABBIT(?:MQ)?|AMQP", "amqp://{}"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._declared: set[tuple[str, str]] = set()
        self._consumed: set[str] = set()

    @classmethod
    def image(cls, architecture: str) -> Image:
        return rabbitmq_image(architecture)

    @classmethod
    def pod_ports(cls) -> list[int]:
        return [_PORT, _MANAGEMENT_PORT]

    def protocol(self, port: int) -> Protocol:
        return AmqpProtocol(self._declared, self._consumed) if self.is_started else AmqpProtocol()

    def start(self, site: Site) -> None:
        import urllib3

        super().start(site)
        headers = urllib3.make_headers(basic_auth="guest:guest")
        self._pool = urllib3.HTTPConnectionPool(
            "127.0.0.1", site.forward(_MANAGEMENT_PORT), 120, headers=headers
        )
        # The queue that a consumer would have bound is not here, and the message must not vanish for that.
        self._ask("PUT", f"exchanges/%2F/{_UNROUTED}", {"type": "fanout"})
        self._ask("PUT", f"queues/%2F/{_UNROUTED}", {"durable": True})
        self._ask("POST", f"bindings/%2F/e/{_UNROUTED}/q/{_UNROUTED}", {})
        policy = {"pattern": f"^(?!{_UNROUTED}$|.*({_CHATTER})).", "apply-to": "exchanges"}
        self._ask("PUT", "policies/%2F/drill", policy | {"definition": {"alternate-exchange": _UNROUTED}})

    def snapshot(self) -> None:
        self._definitions, self._saved = self._ask("GET", "definitions/%2F"), self._read()

    def restore(self) -> None:
        """A queue that was declared since stays, empty, as a worker may be waiting on it."""
        found = self._read()
        if self._saved.keys() - found.keys():
            self._ask("POST", "definitions/%2F", self._definitions)
        for queue in (name for name, messages in found.items() if messages):
            self._ask("DELETE", f"queues/%2F/{quote(queue, '')}/contents")
        for queue, messages in self._saved.items():
            for message in messages:
                again = {"routing_key": queue, "properties": message["properties"] or {}}
                self._ask("POST", "exchanges/%2F/amq.default/publish", message | again)

    def items(self) -> Iterator[Item]:
        for queue, messages in self._read().items():
            for message in messages:
                headers = (message["properties"] or {}).get("headers", {})
                fields = {
                    name: str(value) for name, value in headers.items() if _tells_what_it_is(name, value)
                }
                if queue == _UNROUTED:
                    fields["to"] = f"{message['exchange']}/{message['routing_key']}"
                yield Item(queue, fields | {"": content(base64.b64decode(message["payload"]))})

    def backlog(self) -> int:
        queues = [queue for queue in self._queues() if queue["name"] in self._consumed or not self._consumed]
        return sum(queue.get("messages", 0) for queue in queues)

    def _queues(self) -> list[Any]:
        queues = self._ask("GET", "queues/%2F?disable_stats=true&enable_queue_totals=true")
        return [one for one in queues if not one["exclusive"] and not re.search(_CHATTER, one["name"])]

    def _read(self) -> dict[str, list[Any]]:
        names = [queue["name"] for queue in self._queues()]
        return {name: self._ask("POST", f"queues/%2F/{quote(name, '')}/get", _ALL_MESSAGES) for name in names}

    def _ask(self, method: str, path: str, body: object = None) -> Any:
        from urllib3.exceptions import HTTPError

        try:
            answer = self._pool.request(method, f"/api/{path}", json=body)
        except HTTPError as error:
            raise CronproofError(f"cannot read the queues of {self.name}: {error}") from error
        if answer.status >= 400:
            raise CronproofError(f"{self.name} refuses {method} /api/{path}: {answer.data.decode()}")
        return json.loads(answer.data or "null")


def _tells_what_it_is(header: str, value: object) -> bool:
    """Not the broker's own marks, nor what Celery adds to every task."""
    noise = "x-delivery-count|x-acquired-count|lang|retries|origin|root_id|id|(kw)?argsrepr|timelimit|stamps"
    return bool(value) and value != "undefined" and not re.fullmatch(noise, header)
