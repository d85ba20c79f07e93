"""What a job needs around it, as far as its variables and its command tell. `--init` proposes it."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cronproof.support.keypaths import value_at
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.servers.settings import HOST
from cronproof_e2e.drill.spec.confinement import decoded
from cronproof_e2e.drill.spec.manifests import Manifest

_URL = re.compile(r"(?:jdbc:)?[a-z][a-z0-9+]*://[^\s\"'<>]+")
_ADDRESS = r"(?:URL|URI|DSN|CONNECTION_STRING)"
_POSTGRES = r"(?:^|_)(?:PG|POSTGRES(?:QL)?|DB|DATABASE|DATASOURCE)_?"
_BY_NAME = (  # a variable's name, the server that it is for, and its value in the drill
    (rf"{_POSTGRES}{_ADDRESS}$", "postgres", "postgresql://postgres@postgres/postgres"),
    (rf"{_POSTGRES}HOST$", "postgres", "postgres"),
    (rf"REDIS\w*_{_ADDRESS}$", "redis", "redis://redis"),
    (r"REDIS\w*_HOST$", "redis", "redis"),
)
_WITH_A_SERVER = (
    (rf"{_POSTGRES}(?:USER(?:NAME)?|NAME|DATABASE|DB)$", "postgres", "postgres"),
    (rf"{_POSTGRES}PORT$", "postgres", "5432"),
    (rf"{_POSTGRES}SSL_?MODE$", "postgres", "disable"),
    (r"REDIS\w*_PORT$", "redis", "6379"),
    (r"REDIS\w*_PASSWORD$", "redis", ""),
)
# Their libraries know the address, so no variable holds it.
_VENDORS = {"STRIPE": "api.stripe.com", "SLACK": "slack.com", "SENDGRID": "api.sendgrid.com"}
_S3_URL = re.compile(r"\bs3://([a-z0-9][a-z0-9.-]+)")
_BUCKET = re.compile(r"BUCKET(?:_NAME)?$")
_S3_ANSWERS = (("PUT", 200), ("DELETE", 204), ("HEAD", 404))
_OTHER_DATABASE = re.compile(r"(?i)mysql|mariadb|mongo|mssql|sqlserver|^(?:3306|27017|1433)$")
_TEST_VALUE = "test-value"
_REFERENCES = {"secret": "Secret", "configMap": "ConfigMap"}
_LANGUAGES = {  # by a script's suffix: the conda-forge package, and the files that go with it
    **dict.fromkeys(
        (".js", ".mjs", ".cjs"), ("nodejs=22", ("*.js", "*.[mc]js", "package.json", "node_modules"))
    ),
    ".rb": ("ruby=3", ("*.rb", "lib", "vendor")),
    ".jar": ("openjdk=21", ("*.jar", "lib")),
    ".java": ("openjdk=21", ("*.java", "lib")),
    ".py": ("", ("*.py",)),
}


class Needs:
    def __init__(self, cronjob: Manifest, objects: Sequence[Manifest]) -> None:
        self.env: dict[str, str] = {}
        self.servers: dict[str, str] = {}
        self.fakes: dict[str, Object] = {}
        self.unmet: list[str] = []
        """Variables that name a server of a kind that is not built in."""
        self._objects = {(manifest.kind, manifest.name): manifest for manifest in objects}
        containers = [container for _, container in cronjob.containers()]
        variables = dict(pair for container in containers for pair in self._variables(container))
        self._has_other_database = any(_OTHER_DATABASE.search(value or "") for value in variables.values())
        self._uses_s3 = any(re.search(r"(?:^|_)(?:S3|AWS)_", name.upper()) for name in variables)
        for name, value in variables.items():
            self._read(name, value)
        commands = " ".join(word for container in containers for word in _command(container))
        for url in _URL.findall(commands):
            self._add_fake(url)
        self._add_buckets({name: value or "" for name, value in variables.items()} | self.env, commands)
        for name in variables:
            for pattern, server, value in _WITH_A_SERVER:
                if server in self.servers and re.search(pattern, name.upper()):
                    self.env[name] = value
        for vendor, host in _VENDORS.items():
            values = [
                self.env.get(name, value) or "" for name, value in variables.items() if vendor in name.upper()
            ]
            if values and not any(map(_URL.match, values)):
                self.fakes.setdefault(
                    host, {"idempotencyKey": {"header": "Idempotency-Key"}} if vendor == "STRIPE" else {}
                )

    def _variables(self, container: Object) -> Iterator[tuple[str, str | None]]:
        """None for a value that lies in an object which the manifests lack."""
        for word, kind in _REFERENCES.items():
            for source in container.get("envFrom") or ():
                data = self._data(kind, value_at(source, (f"{word}Ref", "name")))
                yield from ((f"{source.get('prefix') or ''}{key}", value) for key, value in data.items())
        for entry in container.get("env") or ():
            if not entry.get("valueFrom"):
                yield entry["name"], str(entry.get("value") or "")
            for word, kind in _REFERENCES.items():
                if reference := value_at(entry, ("valueFrom", f"{word}KeyRef")):
                    yield entry["name"], self._data(kind, reference.get("name")).get(reference.get("key"))

    def _data(self, kind: str, name: Any) -> dict[str, str]:
        if not (found := self._objects.get((kind, name))):
            return {}
        plain = decoded if kind == "Secret" else str
        data = {key: plain(value) for key, value in (found.at("data") or {}).items()}
        return data | {key: str(value) for key, value in (found.at("stringData") or {}).items()}

    def _read(self, name: str, value: str | None) -> None:
        if value and _URL.match(value):
            self._read_url(name, value)
        elif value is None or not self._is_at_hand(value):
            for pattern, server, address in _BY_NAME:
                is_doubtful = (
                    server == "postgres" and self._has_other_database and not re.search("PG|POSTGRES", name)
                )
                if re.search(pattern, name.upper()) and not is_doubtful:
                    self.servers[server], self.env[name] = server, address
                    return
            if value and (
                name.upper().endswith("HOST") or (_BUCKET.search(name.upper()) and not self._uses_s3)
            ):
                self.unmet.append(f"{name} ({value})")
        if value is None:
            self.env[name] = _TEST_VALUE
            if stem := re.fullmatch(r"([a-z][a-z0-9_]{0,40}?)_*(?:url|uri|endpoint|webhook)", name.lower()):
                self.env[name] = f"https://{stem[1].replace('_', '-')}.example.com"
                self._add_fake(self.env[name])

    def _read_url(self, name: str, url: str) -> None:
        scheme, host = url.partition("://")[0], _host_and_port(url)[0]
        if self._is_at_hand(host):
            return
        if "postgres" in scheme:
            self.servers["postgres"] = "postgres"
            place = "postgres/postgres?user=postgres" if "jdbc" in scheme else "postgres@postgres/postgres"
            self.env[name] = f"{scheme}://{place}"
        elif scheme.startswith("redis"):
            self.servers["redis"], self.env[name] = "redis", "redis://redis"
        elif not self._add_fake(url) and scheme not in ("file", "s3"):
            self.unmet.append(f"{name} ({scheme})")

    def _add_fake(self, url: str) -> bool:
        scheme, (host, port) = url.partition("://")[0], _host_and_port(url)
        if scheme not in ("http", "https") or not HOST.fullmatch(host) or self._is_at_hand(host):
            return False
        fake = self.fakes.setdefault(host, {})
        if port not in (None, 80, 443):
            fake.setdefault("ports", {})[scheme] = port
        return True

    def _add_buckets(self, variables: dict[str, str], commands: str) -> None:
        """Amazon's libraries make the host name from the bucket and the region."""

        def values(pattern: str | re.Pattern[str]) -> list[str]:
            return [value for name, value in variables.items() if value and re.search(pattern, name.upper())]

        buckets = _S3_URL.findall(" ".join([*variables.values(), commands]))
        buckets += filter(HOST.fullmatch, values(_BUCKET)) if self._uses_s3 else ()
        if not buckets:
            return
        region = next(iter(values("(?:AWS|S3).*_REGION$")), "us-east-1")
        # With no key, a library would look for a role that only the real cluster has.
        keys = dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), _TEST_VALUE)
        defaults = keys | dict.fromkeys(("AWS_REGION", "AWS_DEFAULT_REGION"), region)
        self.env |= {name: value for name, value in defaults.items() if name not in variables}
        if values("(?:AWS|S3).*_ENDPOINT"):
            return  # another store, which has its fake or its Service
        for bucket in buckets:
            prefix = "" if "." in bucket else f"{bucket}."  # with a dot, it goes in the path
            for zone in (f"{region}.", *[""] * (region == "us-east-1")):
                answers = [
                    {"request": f"{verb} /*", "status": code, "body": ""} for verb, code in _S3_ANSWERS
                ]
                if HOST.fullmatch(host := f"{prefix}s3.{zone}amazonaws.com"):
                    self.fakes[host] = {"answers": answers}

    def _is_at_hand(self, host: str) -> bool:
        """A sidecar, or a Service of the manifests."""
        with suppress(ValueError):
            return ipaddress.ip_address(host).is_loopback
        in_cluster = re.fullmatch(r"([-\w]+)(?:\.[-\w]+(?:\.svc\b.*)?)?", host)
        return host == "localhost" or bool(in_cluster and ("Service", in_cluster[1]) in self._objects)


def image_source(container: Object, folders: Sequence[Path]) -> Object:
    """Built from the script that the container runs, if one of the folders has it. Paths are absolute."""
    for word in re.split(r"[\s:]+", " ".join(_command(container))):  # a class path has colons
        script = Path(word.removeprefix("/app/"))  # where the sources go, so the command stays as it is
        if script.suffix not in _LANGUAGES or script.is_absolute() or ".." in script.parts:
            continue
        package, patterns = _LANGUAGES[script.suffix]
        for folder in (folder.absolute() for folder in folders if (folder / script).is_file()):
            found = {
                folder / script.parts[0],
                *(path for pattern in patterns for path in folder.glob(pattern)),
            }
            if package:
                return {"conda": {"packages": [package], "sources": sorted(found)}}
            listed = folder / "requirements.txt"
            pins = {"requirements": listed} if listed.is_file() else {}
            return {"python": {"sources": sorted(found), **pins}}
    image = str(container.get("image"))
    name = re.split("[:@]", image.rpartition("/")[2])[0]
    return {"builtin": name} if name in ("busybox", "postgres", "redis") else {"pull": image}


def _command(container: Object) -> list[str]:
    return [str(word) for key in ("command", "args") for word in container.get(key) or ()]


def _host_and_port(url: str) -> tuple[str, int | None]:
    with suppress(ValueError):
        parts = urlsplit(url.removeprefix("jdbc:"))
        return parts.hostname or "", parts.port
    return "", None
