"""What a job needs around it, as far as its variables and its command tell. `--init` proposes it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cronproof.registry.reference import split_reference
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.servers.base import Server
from cronproof_e2e.drill.spec.manifests import Manifest
from cronproof_e2e.drill.spec.servers import ANY_DATABASE, command_of, settings_of, variables_of

_TEST_VALUE = "test-value"
_URL_WORDS = "URL|URI|DSN|CONNECTION_STRING|ENDPOINT"
# No server can stand under these.
_UNNAMED = re.compile(r"(?:^|//|@)(?!127\.|0\.)\d+(?:\.\d+){3}(?:[:/]|$)|^mongodb\+srv:")
_KNOWN_VALUES = {
    "RESTIC_REPOSITORY": "s3:http://s3:9000/backups",
    r"SLACK\w*_(?:URL|WEBHOOK)": "https://hooks.slack.com/services/test",
    "BROKER_URL": "amqp://rabbitmq",
    "_REGION": "us-east-1",
    "(?:^|_)(?:DAYS|HOURS|MINUTES|SECONDS|COUNT|SIZE|LIMIT|TIMEOUT|RETENTION|KEEP)": "7",
    "SENTRY_DSN": "",
}
# Their libraries know the address, so no variable holds it.
_VENDORS = {"STRIPE": "api.stripe.com", "SLACK": "slack.com", "SENDGRID": "api.sendgrid.com"}
_PREPARATIONS = {  # by what the job runs: what has to have run before
    r"(?:\S*python\S* )?\S*manage\.py|django-admin": "{} migrate",
    r"(?:bundle exec )?(?:\S*/)?(?:rails|rake)(?= )": "{} db:schema:load",
    r"php \S*artisan": "{} migrate --force",
}
_PACKAGES = {  # by a program's name: where it comes from
    "pt-[a-z-]+": ("debian", "percona-toolkit"),
    r"celery\scall": ("python", "celery"),
    "psql|pg_dump|pg_dumpall": ("conda", "postgresql=17"),
    "mysql|mysqldump": ("conda", "mysql-client=8"),
    "mongo(?:dump|restore|import|export)": ("conda", "mongo-tools"),
    "redis-cli": ("conda", "redis-server"),
    "kubectl": ("conda", "kubernetes-client=1.34"),
    "aws": ("conda", "awscli"),
    "mariadb|mariadb-dump": ("debian", "mariadb-client"),
    "mc": ("conda", "minio-client"),
    "sqlite3": ("conda", "sqlite"),
    "gpg": ("conda", "gnupg"),
    **{name: ("conda", name) for name in ("restic", "rclone", "rsync", "age", "curl", "jq", "bash")},
    "find": ("conda", "findutils"),  # Debian's BusyBox has no `-delete`
}
# What stands before a program's name. `age` is a common word, so it has to start a command.
_STARTS = r"(?m)(?:^|[(|;]|bin/|\s(?!age\s)|[|&] *)"
_OWN_PROGRAM = r"(?m)\.sh\b|(?:^|[|;&] *)\.?/(?:app|opt|srv|scripts)/"
_HELPERS = {_PACKAGES["bash"], _PACKAGES["find"]}  # these do not tell what an unknown image holds
_BUILT_IN = {"postgres": {("conda", "postgresql=17")}, "redis": {("conda", "redis-server")}}
# By an image's name: the program that is given `args`.
_ENTRY_POINTS = {"aws-cli": "aws", **{name: name for name in ("curl", "kubectl", "mc", "rclone", "restic")}}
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
        self._services = [manifest.name for manifest in objects if manifest.kind == "Service"]
        self._folder = next(_claim_paths(cronjob), "/tmp")
        variables, given = variables_of(cronjob, objects), settings_of(cronjob, objects, {})
        self._database = _likely_database(" ".join([*variables, given.text]))
        self.env = {
            name: self._test_value(name.upper(), value or "")
            for name, value in variables.items()
            if value is None or (_UNNAMED.search(value) and re.search(f"(HOST|{_URL_WORDS})$", name.upper()))
        }
        self.settings = settings = settings_of(cronjob, objects, self.env)
        hosts = {kind: server.addresses_in(settings) for kind, server in SERVERS.items()}
        taken = {address.host for found in hosts.values() for address in found}
        hosts[self._database.kind] += [
            one for one in settings.host_variables(ANY_DATABASE) if one.host not in taken
        ]
        self.servers = {
            kind: kind for kind, found in hosts.items() if any(self._is_absent(one.host) for one in found)
        }
        taken |= {address.host for address in hosts[self._database.kind]}
        called = (one.host for one in settings.urls("https?") if one.host not in taken)
        self.fakes: dict[str, Object] = {host: {} for host in called if self._is_absent(host)}
        for vendor, host in _VENDORS.items():
            if (values := settings.values(vendor)) and not any("://" in value for value in values):
                self.fakes.setdefault(host, {})
        others = (*settings.urls(r"(?!s3|file)\w+"), *settings.host_variables(r"\w+"))
        self.unmet = sorted(filter(self._is_absent, {one.host for one in others} - taken - self.fakes.keys()))
        """Hosts of a kind that is not built in."""

    def setup(self, sql_files: Sequence[Path]) -> Iterator[Object]:
        for pattern, script in _PREPARATIONS.items():
            if self.servers and (found := re.search(pattern, self.settings.commands)):
                yield {"in": "job", "run": script.format(found[0])}
        # A script that names its repository itself is left to make it.
        uses_restic = self.settings.values("^RESTIC_REPOSITORY$") and "restic " in self.settings.commands
        if uses_restic and not re.search(r"\brestic\b.* init\b", self.settings.commands):
            yield {"in": "job", "run": "restic init"}
        names = re.findall(rf"(?:{self._database.schemes})://[^/\s]+/([\w-]+)", self.settings.text)
        names += self.settings.values(rf"(?:{ANY_DATABASE}|{self._database.stem})_?(?:NAME|DATABASE|DB)$")
        script = self._database.sql_loader(next((one for one in names if re.fullmatch(r"\w[\w-]*", one)), ""))
        if script and self._database.kind in self.servers:
            yield from ({"in": self._database.kind, "run": script, "stdin": path} for path in sql_files)

    def _test_value(self, name: str, real: str) -> str:
        for pattern, value in _KNOWN_VALUES.items():
            if re.search(f"{pattern}$", name):
                return value
        scheme = real.partition("://")[0].removesuffix("+srv")
        by_scheme = [one for one in SERVERS.values() if re.fullmatch(one.schemes, scheme)]
        stems = [(one, one.stem) for one in reversed(SERVERS.values())] + [(self._database, ANY_DATABASE)]
        for server, stem in [*((one, ".*") for one in by_scheme), *stems]:
            if found := re.search(rf"(?:^|_)(?:{stem})(?:_\w+?)??_?(HOST|PORT|{_URL_WORDS})$", name):
                plain = {"HOST": server.kind, "PORT": str(server.ports[0].number)}
                return plain.get(found[1], server.url.format(server.kind))
        if found := re.fullmatch(r"([A-Z][A-Z0-9_]{0,40}?)_*(?:URL|URI|ENDPOINT|WEBHOOK)", name):
            return f"https://{found[1].lower().replace('_', '-')}.example.com"
        return self._folder if re.search("_(?:DIR|DIRECTORY|FOLDER|PATH)$", name) else _TEST_VALUE

    def _is_absent(self, host: str) -> bool:
        """It is no Service of the manifests."""
        in_cluster = re.fullmatch(r"([-\w]+)(?:\.[-\w]+(?:\.svc\b.*)?)?", host)
        return not (in_cluster and in_cluster[1] in (*self._services, "kubernetes"))


def _claim_paths(cronjob: Manifest) -> Iterator[str]:
    claims = {volume.get("name") for _, volume in cronjob.volumes() if "persistentVolumeClaim" in volume}
    for path, _ in cronjob.containers():
        mounts = cronjob.entries(*path, "volumeMounts")
        yield from (str(mount.get("mountPath")) for _, mount in mounts if mount.get("name") in claims)


def _likely_database(text: str) -> type[Server]:
    """The kind that the text names, or whose port it has."""
    kinds = [server for server in SERVERS.values() if server.is_database]
    signs = {one: rf"(?i)\b(?:{one.stem}|(?:{one.clients}|{one.ports[0].number})\b)" for one in kinds}
    return next((one for one in kinds if re.search(signs[one], text)), kinds[0])


def image_source(container: Object, folders: Sequence[Path]) -> Object:
    """Built from the script that it runs, if a folder has that, or from the packages of its programs."""
    command, image = " ".join(command_of(container)), str(container.get("image"))
    scripts = [
        Path(word.removeprefix("/app/"))  # where the sources go, so the command stays as it is
        for word in re.split(r"[\s:]+", command)  # a class path has colons
        if Path(word).suffix in _LANGUAGES
    ]
    for script in (one for one in scripts if not one.is_absolute() and ".." not in one.parts):
        for folder in (folder.absolute() for folder in folders if (folder / script).is_file()):
            return _from_sources(folder, script)
    name = split_reference(image).basename
    entry_point = [_ENTRY_POINTS[name]] if name in _ENTRY_POINTS and not container.get("command") else []
    entry_point *= not re.match(r"(?:\S*/)?(?:sh|bash|curl)\b", command)  # curl's image runs these itself
    text = "\n".join([*entry_point, *map(_less_prose, command_of(container))])
    found = [one for pattern, one in _PACKAGES.items() if re.search(rf"{_STARTS}(?:{pattern})\s", text)]
    if any(kind == "debian" for kind, _ in found):
        found = [one for one in found if one not in _HELPERS]  # every Debian system has these
    is_official_python = re.fullmatch(
        r"(?:docker\.io/)?(?:library/)?python", split_reference(image).repository
    )
    is_builtin = name in ("busybox", "postgres", "redis")
    needs_own_files = (
        scripts or re.search(_OWN_PROGRAM, text) or not (container.get("command") or entry_point)
    )
    if is_official_python and not (found or needs_own_files or "pip" in command):
        return {"python": {}}
    is_enough = set(found) <= _BUILT_IN.get(name, set()) and "pg_dumpall" not in command
    if is_builtin and (is_enough or ".sh" in command):
        return {"builtin": name}
    is_unknown = not is_builtin and (needs_own_files or _HELPERS.issuperset(found))
    if len(kinds := {kind for kind, _ in found}) != 1 or is_unknown:
        return {"pull": image}
    packages = [package for _, package in found]
    return {kinds.pop(): {"packages": packages} | ({"entrypoint": entry_point} if entry_point else {})}


def _less_prose(script: str) -> str:
    """Without its comments, and the lines that only print."""
    return re.sub(r"(?m)^[ \t]*(?:#.*|echo [^|;&(\n]*)$", "", script)


def _from_sources(folder: Path, script: Path) -> Object:
    package, patterns = _LANGUAGES[script.suffix]
    sources = sorted({folder / script.parts[0], *(path for one in patterns for path in folder.glob(one))})
    if not package:
        listed = folder / "requirements.txt"
        return {"python": {"sources": sources} | ({"requirements": listed} if listed.is_file() else {})}
    if folder / "package.json" in sources and folder / "node_modules" not in sources:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            wanted = json.loads((folder / "package.json").read_bytes())["dependencies"]
            return {"node": {"packages": list(map("@".join, wanted.items())), "sources": sources}}
    return {"conda": {"packages": [package], "sources": sources}}
