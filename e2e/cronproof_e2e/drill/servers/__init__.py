"""The servers. To add one, write its module and list it here."""

from collections.abc import Mapping
from typing import Any

from cronproof_e2e.drill.servers.base import Server
from cronproof_e2e.drill.servers.fake import Fake
from cronproof_e2e.drill.servers.mongodb import Mongodb
from cronproof_e2e.drill.servers.mysql import Mysql
from cronproof_e2e.drill.servers.postgres import Postgres
from cronproof_e2e.drill.servers.rabbitmq import Rabbitmq
from cronproof_e2e.drill.servers.redis import Redis
from cronproof_e2e.drill.servers.s3 import S3
from cronproof_e2e.drill.servers.slack import Slack
from cronproof_e2e.drill.servers.smtp import Smtp
from cronproof_e2e.drill.servers.sqs import Sqs
from cronproof_e2e.drill.servers.stripe import Stripe

SERVERS: dict[str, type[Server]] = {
    server.kind: server for server in (Postgres, Mysql, Mongodb, Redis, Rabbitmq, S3, Sqs, Smtp)
}
KNOWN_SERVICES: dict[str, type[Fake]] = {
    "api.stripe.com": Stripe,
    "slack.com": Slack,
    "hooks.slack.com": Slack,
}


def fake_for(host: str, declaration: Mapping[str, Any]) -> Fake:
    return KNOWN_SERVICES.get(host, Fake)(host, declaration)
