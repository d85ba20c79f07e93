"""The servers. To add one, write its module and list it here."""

from cronproof_e2e.drill.servers.base import Server

SERVERS: dict[str, type[Server]] = {}
