"""What a job's manifests say of the servers that it calls."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

HOST = re.compile(
    r"(?=.{1,253}$)(?:[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?\.)*[a-z](?:[-a-z0-9]{0,61}[a-z0-9])?"
)
_URL = re.compile(r"([a-z][a-z0-9+]*)://([^\s\"'<>]+)")
_HOST_VARIABLE = r"_?(?:HOST(?:NAME)?|SERVER|ADDR(?:ESS)?|ENDPOINT(?:_URL)?(?:_S3|_SQS)?)"


class ServerAddress(NamedTuple):
    host: str
    port: int | None = None
    scheme: str = ""


class JobSettings(NamedTuple):
    variables: Mapping[str, str] = {}
    commands: str = ""
    """The containers' commands, and the scripts and files that the manifests hold."""

    @property
    def text(self) -> str:
        return "\n".join([*self.variables.values(), self.commands])

    @property
    def mentions_tls(self) -> bool:
        """Clients take TLS wherever it is offered, which costs time at each connection."""
        return bool(re.search("(?i)ssl|tls", " ".join([*self.variables, self.text])))

    def values(self, name: str) -> list[str]:
        """Of the variables whose names match a pattern."""
        return [value for key, value in self.variables.items() if value and re.search(name, key.upper())]

    def urls(self, schemes: str) -> Iterator[ServerAddress]:
        """The hosts of the URLs whose scheme matches a pattern."""
        for scheme, rest in _URL.findall(self.text):
            if re.fullmatch(schemes, scheme):
                hosts = re.split("[/?]", rest)[0].rpartition("@")[2]
                for host in hosts.split(","):  # a replica set has several
                    yield from _address(host, scheme)

    def host_variables(self, stem: str) -> Iterator[ServerAddress]:
        """The hosts of variables such as STEM_HOST, each with the port of its STEM_PORT."""
        for name, value in self.variables.items():
            if found := re.fullmatch(rf"((?:.*_)?(?:{stem})(?:_\w+?)??){_HOST_VARIABLE}", name.upper()):
                scheme, _, place = value.rpartition("://")
                ports = [int(port) for port in self.values(f"^{found[1]}_?PORT$") if port.isdecimal()]
                for address in _address(place.partition("/")[0], scheme):
                    yield address._replace(port=address.port or next(iter(ports), None))

    def command_lines(self, programs: str) -> list[str]:
        """Each call of a program that matches a pattern, with its arguments."""
        return re.findall(rf"\b(?:{programs})\s[^\n|;&]*", self.commands.replace("\\\n", " "))

    def host_flags(self, programs: str) -> Iterator[ServerAddress]:
        """The hosts that such programs are given on their command line."""
        for line in self.command_lines(programs):
            port = re.search(r"\s(?:--port|-[pP])[= ]?(\d{4,5})\b", line)
            for host in re.findall(r"(?:\s--host[= ]|\s-h ?|[\s=,](?:h|host)=)[\"']?([\w.:-]+)", line):
                for address in _address(host, ""):
                    yield address._replace(port=address.port or (int(port[1]) if port else None))


def _address(place: str, scheme: str) -> Iterator[ServerAddress]:
    with suppress(ValueError):
        parts = urlsplit(f"//{place}")
        if HOST.fullmatch(host := parts.hostname or "") and host != "localhost":
            yield ServerAddress(host, parts.port, scheme)
