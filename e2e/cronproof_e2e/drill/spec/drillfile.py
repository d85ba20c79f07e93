"""The drill file: read, checked and typed."""

import ipaddress
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.policies import policy_file
from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.source import Source
from cronproof.inputs.userfile import UserFile
from cronproof.model.runs import SLOT_VARIABLE, stamp
from cronproof.support.keypaths import KeyPath, value_at
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.servers.fake import fake_ports
from cronproof_e2e.drill.servers.settings import HOST


@dataclass(frozen=True)
class PodCommand:
    key: KeyPath
    target: str
    container: str | None
    run: str | list[str]
    stdin: str

    def arguments(self, slot: datetime) -> list[str]:
        if isinstance(self.run, str):
            return ["sh", "-ec", f"export {SLOT_VARIABLE}={stamp(slot)}\n{self.run}"]
        return [word.replace(f"$({SLOT_VARIABLE})", stamp(slot)) for word in self.run]

    def rewritten(self, change: Callable[[str], str]) -> "PodCommand":
        run = change(self.run) if isinstance(self.run, str) else list(map(change, self.run))
        return replace(self, run=run, stdin=change(self.stdin))

    @property
    def text(self) -> str:
        return "\n".join([*([self.run] if isinstance(self.run, str) else self.run), self.stdin])


class DrillFile(UserFile):
    """Raises CronproofError, with the line, for whatever can be told without a cluster."""

    def __init__(self, path: str) -> None:
        super().__init__(path, policy_file("schemas/drill.json"))
        data = self.data
        self.env = self._env("env")
        self.setup = self._commands("setup")
        self.reset = self._commands("reset")
        self.observe = self._commands("observe")
        self.always = self._commands("always")
        self.fakes: dict[str, dict[str, Any]] = {
            host: fake or {} for host, fake in data.get("fakes", {}).items()
        }
        self.catch_up: bool = data.get("catchUp", False)
        self.lease_seconds: int | None = data.get("stall", {}).get("leaseSeconds")
        self.stall_env = self._env("stall", "env")
        servers: dict[str, dict[str, Any]] = {
            name: {"kind": entry} if isinstance(entry, str) else entry
            for name, entry in data.get("servers", {}).items()
        }
        self.servers: dict[str, str] = {name: entry["kind"] for name, entry in servers.items()}
        self.server_hosts: dict[str, list[str]] = {
            name: entry.get("hosts", []) for name, entry in servers.items()
        }
        self.workers: dict[str, dict[str, Any]] = {
            name: one or {} for name, one in data.get("workers", {}).items()
        }
        self.guarantee: Mapping[str, str] = data.get("guarantee", {})
        self.bookkeeping: list[str] = data.get("bookkeeping", []) + [
            f"{name}/{pattern.format(worker)}"
            for name, kind in self.servers.items()
            for pattern in SERVERS[kind].workers_keep
            for worker in self.workers
        ]
        self.ignore = [self._pattern("ignore", index) for index in range(len(data.get("ignore", ())))]
        self.under_way_log = self._pattern("underWay", "log") if "log" in data.get("underWay", ()) else None
        self.under_way = self._optional_command("underWay")
        services = data.get("hang", {}).get("service", [])
        self.hang_services: list[str] = [services] if isinstance(services, str) else services
        self.hang_within: int | None = data.get("hang", {}).get("withinSeconds")
        self.hang_env = self._env("hang", "env")
        self.error_env = self._env("permanentError", "env")
        self.error_command = self._optional_command("permanentError")
        self.skip: Mapping[str, str] = data.get("skip", {})
        self.budget = int(data["points"]) if "points" in data else None
        self.slot = self._slot()
        self.timeout = int(data.get("timeoutSeconds", 600))
        self.settle = int(data.get("settleSeconds", 0))
        self.side_by_side = int(data["parallel"]) if "parallel" in data else None
        self.egress: list[dict[str, Any]] = data.get("allowEgress", [])
        self._check_egress()
        self._check_hosts()
        self._check_fakes()
        if self.under_way and self.under_way_log:
            raise self.error(("underWay",), "give a log line or a command, not both")

    @property
    def commands(self) -> list[PodCommand]:
        optional = filter(None, (self.under_way, self.error_command))
        return [*self.setup, *self.reset, *self.observe, *self.always, *optional]

    @property
    def texts(self) -> Iterator[tuple[KeyPath, str]]:
        """All that is sent into the cluster, and so may hold an address."""
        for key in (("env",), ("hang", "env"), ("stall", "env"), ("permanentError", "env")):
            yield from (((*key, name), value) for name, value in self._env(*key).items())
        yield from ((command.key, command.text) for command in self.commands)

    @property
    def reset_text(self) -> str:
        return "\n".join(command.text for command in self.reset)

    def object_at(self, data: dict[str, Any], *key: str | int) -> SourcedObject:
        """An object that the file itself gives, at that key."""
        return SourcedObject(data, Source(self.path, "file"), self._document, key)

    def path_at(self, *key: str | int) -> Path:
        """The existing file or folder that a value names."""
        path = Path(os.path.normpath(Path(self.path).parent / value_at(self.data, key)))
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
            raise self.error(key, f"{path} does not exist")
        return path

    def paths_at(self, *key: str) -> list[Path]:
        return [self.path_at(*key, index) for index in range(len(value_at(self.data, key) or ()))]

    def text_at(self, *key: str | int) -> str:
        path = self.path_at(*key)
        try:
            return decode(read_bytes(str(path)))
        except (OSError, ReadError) as error:
            raise self.error(key, f"cannot read {path}: {getattr(error, 'strerror', error)}") from error

    def _env(self, *key: str) -> dict[str, str]:
        return {name: str(value) for name, value in (value_at(self.data, key) or {}).items()}

    def _commands(self, key: str) -> list[PodCommand]:
        found = self.data.get(key, [])
        if isinstance(found, dict):
            return [self._command(key)]
        return [self._command(key, index) for index in range(len(found))]

    def _optional_command(self, key: str) -> PodCommand | None:
        given = self.data.get(key, {}).keys() & {"in", "run", "container", "stdin"}
        if given and not {"in", "run"} <= given:
            raise self.error((key,), "a command needs both `in` and `run`")
        return self._command(key) if given else None

    def _command(self, *key: str | int) -> PodCommand:
        entry = value_at(self.data, key)
        if "\0" in "".join(entry["run"]):
            raise self.error((*key, "run"), "a command cannot hold a NUL character")
        stdin = self.text_at(*key, "stdin") if "stdin" in entry else ""
        return PodCommand(key, entry["in"], entry.get("container"), entry["run"], stdin)

    def _pattern(self, *key: str | int) -> re.Pattern[str]:
        try:
            pattern = re.compile(value_at(self.data, key), re.MULTILINE)
        except (re.error, OverflowError, RecursionError) as error:
            raise self.error(key, f"not a regular expression: {error}") from error
        if pattern.search(""):
            raise self.error(key, "this also matches empty text, and so every line")
        return pattern

    def _slot(self) -> datetime | None:
        if "slot" not in self.data:
            return None
        try:
            slot = datetime.fromisoformat(self.data["slot"])
        except ValueError:
            slot = None
        if not slot or not slot.tzinfo or slot.second or slot.microsecond:
            raise self.error(("slot",), "must be a whole minute with a zone, such as 2026-01-31T03:00:00Z")
        if not datetime(2000, 1, 1, tzinfo=UTC) <= slot <= datetime.now(UTC):
            raise self.error(("slot",), "must lie between the year 2000 and now")
        return slot.astimezone(UTC)

    def _check_hosts(self) -> None:
        places: list[tuple[KeyPath, str]] = [(("fakes", host), host) for host in self.fakes]
        for name, hosts in self.server_hosts.items():
            places += [(("servers", name, "hosts", index), host) for index, host in enumerate(hosts)]
        for path, host in places:
            if not HOST.fullmatch(str(host)):
                raise self.error(path, "must be a host name in lower case, with no scheme, port or path")

    def _check_fakes(self) -> None:
        for host, fake in self.fakes.items():
            if "idempotencyKey" in fake and len(fake["idempotencyKey"].keys() & {"header", "field"}) != 1:
                raise self.error(("fakes", host, "idempotencyKey"), "give either `header` or `field`")
            for index, canned in enumerate(fake.get("answers", ())):
                at = ("fakes", host, "answers", index)
                if not re.fullmatch(r"(?:[A-Z]+|\*) [/*][^{}]*", canned["request"]):
                    example = "such as `GET /v1/customers/*`, where * stands for anything"
                    raise self.error(
                        (*at, "request"), f"write the method in capitals and the path, {example}"
                    )
                if re.search(r'"(?:true|false)": ', json.dumps(canned.get("body"))):
                    raise self.error(
                        (*at, "body"), "YAML reads a key such as n, y or on as a boolean: quote it"
                    )
            if len(set(fake_ports(fake).values())) == 1:
                raise self.error(("fakes", host, "ports"), "http and https cannot share a port")

    def _check_egress(self) -> None:
        for index, entry in enumerate(self.egress):
            try:
                ipaddress.ip_network(entry["cidr"])
            except ValueError as error:
                raise self.error(("allowEgress", index, "cidr"), str(error)) from error
