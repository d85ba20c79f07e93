"""Ready-made images. Each has a shell, runs as a non-root user and writes only under /tmp."""

from collections.abc import Sequence
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.images import elf
from cronproof_e2e.images.base import PREFIX, linux_prefix, prefix_files, system_layers
from cronproof_e2e.images.busybox import busybox_layer
from cronproof_e2e.images.layers import Files, Layer, Link, cached_layer, make_layer
from cronproof_e2e.images.oci import Image, checked
from cronproof_e2e.programs import CONDA_SETS

_UTF_8 = {"LANG": "C.UTF-8"}
_POSTGRES_FILES = (
    *(f"bin/{name}" for name in ("postgres", "initdb", "createdb", "pg_ctl")),
    *(f"bin/{name}" for name in ("psql", "pg_isready", "pg_dump", "pg_restore")),
    *(f"lib/{name}.so" for name in ("plpgsql", "dict_snowball", "pgcrypto", "uuid-ossp")),
    *(f"share/extension/{name}*" for name in ("plpgsql", "pgcrypto", "uuid-ossp")),
    *(f"share/*.{suffix}" for suffix in ("sql", "sample", "bki", "txt")),
    *(f"share/{folder}/**/*" for folder in ("timezonesets", "tsearch_data", "zoneinfo")),
)
_MYSQL_FILES = (
    *(f"bin/{name}" for name in ("mysqld", "mysql", "mysqladmin", "mysqldump")),
    *("share/mysql/english/*", "share/mysql/charsets/*", "lib/plugin/component_reference_cache.so"),
)
_ERLANG_APPLICATIONS = (
    *("asn1", "compiler", "crypto", "eldap", "erts", "inets", "kernel", "mnesia", "os_mon", "public_key"),
    *("runtime_tools", "sasl", "ssl", "stdlib", "syntax_tools", "tools", "xmerl"),
)
_RABBITMQ_FILES = (
    *("lib/erlang/bin/*", "lib/erlang/erts-*/bin/*", "lib/erlang/releases/**/*", "lib/rabbitmq/sbin/*"),
    *(f"lib/erlang/lib/{name}-*/{part}/**/*" for name in _ERLANG_APPLICATIONS for part in ("ebin", "priv")),
    *(f"lib/rabbitmq/plugins/*/{part}/**/*" for part in ("ebin", "priv")),
)


def busybox_image(architecture: str | None = None) -> Image:
    architecture = checked(architecture)
    return Image("busybox", [busybox_layer(architecture)], command=["sh"], architecture=architecture)


def postgres_image(architecture: str | None = None) -> Image:
    """PostgreSQL on port 5432, with psql and pg_dump. It is for tests: `fsync` is off."""
    env = {"PGDATA": "/tmp/pgdata", "PGHOST": "/tmp"}
    env |= dict.fromkeys(("PGUSER", "POSTGRES_USER", "POSTGRES_DB"), "postgres")
    return _server_image("postgres", _POSTGRES_FILES, architecture, env, conda_set="postgresql")


def redis_image(architecture: str | None = None) -> Image:
    """Redis on port 6379, with redis-cli. It has no password and saves nothing."""
    architecture = checked(architecture)
    programs = _conda_layer("redis", ["bin/redis-server", "bin/redis-cli"], architecture)
    command = ["redis-server", "--protected-mode", "no", "--save", "", "--dir", "/tmp"]
    return Image("redis", [*system_layers(architecture), programs], command, architecture=architecture)


def mysql_image(architecture: str | None = None) -> Image:
    """MySQL on port 3306, with mysql and mysqldump. `root` has no password, and nothing is flushed."""
    image = _server_image(
        "mysql", _MYSQL_FILES, architecture, _UTF_8 | {"MYSQL_UNIX_PORT": "/tmp/mysql.sock"}
    )
    return image.with_files("mysql", {f"{PREFIX}/bin/mariadb": Link("mysql")})


def mongodb_image(architecture: str | None = None) -> Image:
    """MongoDB on port 27017, as a replica set of one that is yet to be initiated."""
    return _server_image("mongodb", ["bin/mongod"], architecture, _UTF_8)


def rabbitmq_image(architecture: str | None = None) -> Image:
    """RabbitMQ on port 5672, with its management API on 15672. The user is `guest`."""
    return _server_image("rabbitmq", _RABBITMQ_FILES, architecture, _UTF_8)


def _server_image(
    name: str, patterns: Sequence[str], architecture: str | None, env: dict[str, str], conda_set: str = ""
) -> Image:
    architecture = checked(architecture)
    script = make_layer({f"{PREFIX}/bin/start-{name}": Path(__file__).with_name(f"{name}-entrypoint.sh")})
    layers = [*system_layers(architecture), _conda_layer(conda_set or name, patterns, architecture), script]
    return Image(name, layers, [f"start-{name}"], env=env, architecture=architecture)


def binary_image(name: str, program: Path, architecture: str | None = None) -> Image:
    """One program as the entry point: a static one, such as Go builds, or one that needs only glibc."""
    if not program.is_file() or not elf.is_elf(data := program.read_bytes()):
        raise CronproofError(f"{program} is not a 64-bit Linux program")
    if (built_for := elf.architecture(data)) != (architecture := checked(architecture)):
        raise CronproofError(
            f"{program} is built for {built_for}, and the cluster's nodes are {architecture}"
        )
    base = system_layers(architecture) if elf.needed_libraries(data) else [busybox_layer(architecture)]
    path = f"{PREFIX}/bin/{program.name}"
    return Image(name, [*base, make_layer({path: data})], entrypoint=[path], architecture=architecture)


def _conda_layer(name: str, patterns: Sequence[str], architecture: str) -> Layer:
    def files() -> Files:
        prefix = linux_prefix(name, architecture)
        return prefix_files(prefix, (path for pattern in patterns for path in prefix.glob(pattern)))

    return cached_layer(f"{CONDA_SETS[name]} {patterns} {architecture}", files)
