"""The hosts and ports that a container is told to call."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import Mapping
from cronproof.model.unit import Member, UnitView
from cronproof.shell.calls import Call
from cronproof.support.keypaths import KeyPath, mapping_at, mappings_at

_PORTS = {"http": 80, "https": 443, "postgres": 5432, "postgresql": 5432, "mysql": 3306, "redis": 6379}
_PORTS |= {"mongodb": 27017, "amqp": 5672}
_HOST = r"([a-z0-9][-a-z0-9.]{0,252})"
_URL = rf"(?:--?[-\w]+=|jdbc:)?([a-z]+)(?:\+\w+)?://(?:[^/@\s]*@)?{_HOST}(?::([0-9]{{1,5}}))?(?:[/?#]|$)"


class Address(NamedTuple):
    host: str
    port: int | None
    path: KeyPath
    is_called: bool  # a known client is given it; otherwise it is only a setting


def addresses_of(launch: Launch) -> list[Address]:
    """Each host and port once."""
    found: dict[tuple[str, int | None], Address] = {}
    for address in (*_called(launch), *_settings(launch)):
        found.setdefault(address[:2], address)
    return list(found.values())


def _called(launch: Launch) -> Iterator[Address]:
    for call in launch.calls_of(*programs_that_are("clients")):
        if not call.is_tested:
            for host, port in _of_call(call.with_words(tuple(map(launch.resolved, call.words))), launch):
                yield Address(host, port, launch.place(call), True)


def _of_call(call: Call, launch: Launch) -> Iterator[tuple[str, int | None]]:
    values = launch.values
    is_web = call.program in ("curl", "wget")
    if is_web and call.has("-x", "--proxy", "--unix-socket", "--resolve", "--connect-to"):
        return
    for word in (*call.operands, *call.values("--url")) if is_web else call.words[1:]:
        is_bare = is_web and re.match(rf"{_HOST}:[0-9]+(?:/|$)", word)
        if url := _of_url(f"http://{word}" if is_bare else word):
            may_get_a_port = not is_web and f":{url[1]}" not in word and _may_set_a_port(launch)
            yield url[0], None if may_get_a_port else url[1]
    for entry in programs()["databases"]:
        if call.program in entry["programs"].split():
            is_postgres = entry["default"] == _PORTS["postgres"]
            host = call.option(*entry["host"].split()) or (values.get("PGHOST") if is_postgres else None)
            port = call.option(*entry["port"].split()) or (values.get("PGPORT") if is_postgres else None)
            port = port or ("" if _may_set_a_port(launch) else str(entry["default"]))
            if host and re.fullmatch(_HOST, host):
                yield host, _number(port)


def _may_set_a_port(launch: Launch) -> bool:
    names, is_whole = launch.environment
    return (
        not is_whole
        or not {"PGPORT", "MYSQL_TCP_PORT"}.isdisjoint(names)
        or launch.has_word("^PGPORT=|^--defaults-")
    )


def _settings(launch: Launch) -> Iterator[Address]:
    for index, word in enumerate(() if launch.inline else launch.words):
        if url := _of_url(word):
            yield Address(*url, launch.path_of(index), False)
    values = launch.environment.values
    for name, value in values.items():
        path = launch.environment.variables[name].path
        if url := _of_url(value):
            may_get_a_port = f":{url[1]}" not in value and any(each.endswith("PORT") for each in values)
            yield Address(url[0], None if may_get_a_port else url[1], path, False)
        elif name.endswith(("HOST", "ADDR")) and (plain := re.fullmatch(rf"{_HOST}(?::([0-9]+))?", value)):
            yield Address(plain[1], _number(plain[2] or values.get(f"{name[:-4]}PORT", "")), path, False)


def _of_url(text: str) -> tuple[str, int | None] | None:
    url = re.match(_URL, text[:2000])
    return (url[2], int(url[3]) if url[3] else _PORTS[url[1]]) if url and url[1] in _PORTS else None


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,5}", text) else None


def service_at(host: str, unit: UnitView) -> Member | None:
    """The Service in view that a host name means."""
    match = re.fullmatch(r"([-a-z0-9]+)(?:\.([-a-z0-9]+)(?:\.svc(?:\.cluster\.local\.?)?)?)?", host)
    if not match:
        return None
    there = unit.in_namespace(match[2]) if match[2] else unit
    service = there.named("Service", match[1])
    # One that states no namespace could be in any.
    return (
        None if service and match[2] and not service.namespace and match[2] != unit.own.namespace else service
    )


def service_port(service: Member, number: int | None) -> Mapping | None:
    """For an unknown number, the Service's only port."""
    ports = mappings_at(mapping_at(service.manifest, "spec"), "ports")
    matching = [port for port in ports if number is None or port.get("port") == number]
    return matching[0] if matching and (number or len(matching) == 1) else None
