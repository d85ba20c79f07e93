"""The servers of a drill, each under the host names that the job's settings give for it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cronproof.model.cronjob import POD
from cronproof.support.keypaths import value_at
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.servers import SERVERS, fake_for
from cronproof_e2e.drill.servers.base import Server
from cronproof_e2e.drill.servers.settings import JobSettings, ServerAddress
from cronproof_e2e.drill.spec.confinement import decoded
from cronproof_e2e.drill.spec.drillfile import DrillFile
from cronproof_e2e.drill.spec.manifests import Manifest

ANY_DATABASE = "DB|DATABASE|DATASOURCE"
_REFERENCES = {"secret": "Secret", "configMap": "ConfigMap"}


def variables_of(cronjob: Manifest, objects: Sequence[Manifest]) -> dict[str, str | None]:
    """None for a value that lies in an object which the manifests lack."""
    return dict(pair for _, container in cronjob.containers() for pair in _variables(container, objects))


def settings_of(cronjob: Manifest, objects: Sequence[Manifest], env: Mapping[str, str]) -> JobSettings:
    variables = {name: value or "" for name, value in variables_of(cronjob, objects).items()} | dict(env)
    texts = [" ".join(command_of(container)) for _, container in cronjob.containers()]
    for _, volume in cronjob.entries(*POD, "volumes"):
        texts += _data(objects, "ConfigMap", value_at(volume, ("configMap", "name"))).values()
        texts += _data(objects, "Secret", value_at(volume, ("secret", "secretName"))).values()

    def expanded(text: str) -> str:
        return re.sub(r"\$[({]?(\w+)[)}]?", lambda found: variables.get(found[1], found[0]), text)

    return JobSettings(
        {name: expanded(value) for name, value in variables.items()}, expanded("\n".join(texts))
    )


def command_of(container: Object) -> list[str]:
    return [str(word) for key in ("command", "args") for word in container.get(key) or ()]


def make_servers(file: DrillFile, settings: JobSettings, services: Sequence[str], home: str) -> list[Server]:
    """`services` are the names of the manifests' own."""
    servers = {name: SERVERS[kind](name) for name, kind in file.servers.items()}
    addresses = {name: list(map(ServerAddress, file.server_hosts[name])) for name in servers}
    owners = {host: name for name in servers for host in (name, *file.server_hosts[name])}
    owners |= dict.fromkeys({*services, *file.fakes} - servers.keys(), "")
    named = [(name, one) for name, server in servers.items() for one in server.addresses_in(settings)]
    databases = [name for name, server in servers.items() if server.is_database]
    named += [(name, one) for name in databases for one in settings.host_variables(ANY_DATABASE)]
    for name, address in named:
        short = re.sub(rf"\.{re.escape(home)}(\.svc(\.cluster\.local)?)?$", "", address.host)
        if owners.setdefault(short, name) == name:
            addresses[name].append(address)
    for name, server in servers.items():
        server.stand_at(addresses[name], settings)
    fakes = [fake_for(host, fake) for host, fake in file.fakes.items()]
    for fake in fakes:
        fake.stand_at([one for one in settings.urls("https?") if one.host == fake.name], settings)
    return [*servers.values(), *fakes]


def _variables(container: Object, objects: Sequence[Manifest]) -> Iterator[tuple[str, str | None]]:
    for word, kind in _REFERENCES.items():
        for source in container.get("envFrom") or ():
            data = _data(objects, kind, value_at(source, (f"{word}Ref", "name")))
            yield from ((f"{source.get('prefix') or ''}{key}", value) for key, value in data.items())
    for entry in container.get("env") or ():
        if not entry.get("valueFrom"):
            yield entry["name"], str(entry.get("value") or "")
        for word, kind in _REFERENCES.items():
            if reference := value_at(entry, ("valueFrom", f"{word}KeyRef")):
                yield entry["name"], _data(objects, kind, reference.get("name")).get(reference.get("key"))


def _data(objects: Sequence[Manifest], kind: str, name: object) -> dict[str, str]:
    if not (found := next((one for one in objects if (one.kind, one.name) == (kind, name)), None)):
        return {}
    plain = decoded if kind == "Secret" else str
    data = {key: plain(value) for key, value in (found.at("data") or {}).items()}
    return data | {key: str(value) for key, value in (found.at("stringData") or {}).items()}
