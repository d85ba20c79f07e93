"""`--init`: a commented drill file, with the servers, fakes and images that the job seems to need."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from cronproof.inputs import is_chart
from cronproof.inputs.options import HelmOptions
from cronproof.model.objects import is_cronjob
from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.spec.completeness import missing_references
from cronproof_e2e.drill.spec.confinement import is_needed, stays_inside
from cronproof_e2e.drill.spec.drillfile import PLACEHOLDER
from cronproof_e2e.drill.spec.manifests import Manifest, read_objects
from cronproof_e2e.drill.spec.needs import Needs, image_source
from cronproof_e2e.drill.spec.subject import check_shape, checked_cronjob

_PSQL = 'psql -v ON_ERROR_STOP=1 -v slot="$CRONJOB_SLOT"'
_EMPTY_DATABASE = (
    'psql -q -d template1 -c "DROP DATABASE postgres WITH (FORCE)" -c "CREATE DATABASE postgres"'
)
_EVERY_ROW = """\
psql -At -v ON_ERROR_STOP=1 <<'SQL'
-- Every row of every table, without the columns that a sequence, the clock or a random id fills in.
SELECT format('SELECT %L, %s FROM %I.%I', table_name,
              string_agg(quote_ident(column_name), ', ' ORDER BY ordinal_position), table_schema, table_name)
FROM information_schema.columns
WHERE table_schema NOT IN ('pg_catalog', 'information_schema') AND is_identity = 'NO'
  AND coalesce(column_default, '') !~* '(nextval|now|_timestamp|uuid[a-z0-9_]*)[(]|current_timestamp'
GROUP BY table_schema, table_name \\gexec
SQL
"""
_DATA_FILES = ("schema.sql", "seed.sql")
_FAKE_HELP = """\
# Fake HTTP and HTTPS services. A request that one accepts is an effect. With no `answers`, it accepts all:
#     answers:
#       - {request: POST /v1/charges, status: 201, body: {id: ch_$(ID)}}
# If the real service drops a repeated request, say how it knows one:
#     idempotencyKey: {header: Idempotency-Key}
"""
_OPTIONAL = """\
# Parts of a line that may differ between two runs.
# ignore: ['id=[0-9]+']

# The Service or fake that stops answering, and how soon the job must give up on it.
# hang: {{service: {server}, withinSeconds: 60}}

# The lease of the job's lock, if the report says that its calls show none.
# stall: {{leaseSeconds: 30}}

# An error that no retry can mend: a bad variable, or a command (`in`, `run`) that spoils the data.
# permanentError:
#   env: {{DATABASE_URL: not-a-url}}

# If a run must also do the work of a slot that was skipped.
# catchUp: true

# Drills that do not apply, with the reason.
# skip:
#   late-slot: it empties a queue, and has no period
#   time-zone: it empties a queue, and has no period

# How many trials run side by side, each with its own servers.
parallel: 3
"""


def starter(source: str, values: list[str], folder: Path) -> tuple[str, list[str]]:
    """A drill file in `folder` for the first CronJob of a manifest or chart, and what is left to do."""
    objects = list(read_objects(Path(source), HelmOptions(values, release="drill")))
    cronjobs = [manifest for manifest in objects if is_cronjob(manifest.data)]
    if not cronjobs:
        raise CronproofError(f"there is no CronJob in {source}")
    first, *others = cronjobs
    view, around = checked_cronjob(first), list(filter(is_needed, objects))
    left_out = sorted({manifest.kind for manifest in around if not stays_inside(manifest)})
    around = list(filter(stays_inside, around))
    for manifest in around:
        check_shape(manifest)
    needs, folders = (
        Needs(first, around),
        [folder, Path(source) if Path(source).is_dir() else Path(source).parent],
    )
    cronjob: Object = {"chart" if is_chart(source) else "manifest": Path(source)}
    cronjob |= {"values": list(map(Path, values))} if values else {}
    images = {
        str(container["image"]).split("@")[0]: image_source(container, folders)
        for manifest in (*around, first)
        for _, container in manifest.containers()
    }
    stubs = [
        _stub(reference.kind, reference.name) for reference in missing_references(view, around, needs.env)
    ]
    data_files = _data_files(folders)
    server = next(iter(needs.servers or _services(around) or needs.fakes), "database")
    reset, observe = _commands(needs, data_files, server)

    def section(comment: str, key: str, value: object) -> str:
        return comment + _yaml({key: value}, folder) if value else ""

    sections = [
        "# Run this with `cronproof drill`. Paths are relative to this file.\nversion: 1\n",
        section("", "cronjob", cronjob | {"name": first.name})
        + "".join(f"  # name: {other.name}\n" for other in others[:10]),
        section(
            "# Where each image comes from: pull, conda, python, binary, builtin, archive or local.\n",
            "images",
            images,
        ),
        section("# Throw-away servers, each behind a Service of its name.\n", "servers", needs.servers),
        section("# Kinds that are not known to stay inside the drill's namespace.\n", "leaveOut", left_out),
        section(_FAKE_HELP, "fakes", needs.fakes),
        section("# Test values for the job's variables.\n", "env", needs.env),
        section(
            "# Stand-ins for objects that the job needs. Files of manifests can be listed too.\n",
            "manifests",
            stubs,
        ),
        section(
            "# Put the data back. $CRONJOB_SLOT is the slot: date some items before it and some after.\n",
            "reset",
            reset,
        ),
        section(
            "# Print the effects, one a line, each with its period and without generated ids or times.\n",
            "observe",
            observe,
        ),
        _OPTIONAL.format(server=server),
    ]
    return "\n".join(filter(None, sections)), list(
        _left_to_do(needs, stubs, data_files, [name for name in images if "pull" in images[name]])
    )


def _services(objects: Sequence[Manifest]) -> list[str]:
    return [manifest.name for manifest in objects if manifest.kind == "Service"]


def _data_files(folders: Sequence[Path]) -> list[Path]:
    found = ([folder / name for folder in folders if (folder / name).is_file()] for name in _DATA_FILES)
    return [paths[0] for paths in found if paths]


def _commands(needs: Needs, data_files: Sequence[Path], server: str) -> tuple[object, object]:
    reset: list[Object] = []
    observe: list[Object] = []
    if "postgres" in needs.servers:
        reset.append({"in": "postgres", "run": _EMPTY_DATABASE})
        reset += [{"in": "postgres", "run": _PSQL, "stdin": path} for path in data_files]
        observe.append({"in": "postgres", "run": _EVERY_ROW})
    if "redis" in needs.servers:
        reset.append({"in": "redis", "run": "redis-cli FLUSHALL"})
        observe += [] if observe or needs.fakes else [{"in": "redis", "run": "redis-cli --scan"}]
    if needs.servers or needs.fakes:
        return reset, observe
    return {"in": server, "run": f"{PLACEHOLDER} resets the data"}, {
        "in": server,
        "run": f"{PLACEHOLDER} prints the effects",
    }


def _stub(kind: str, name: str) -> Object:
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    field = {"Secret": "stringData", "ConfigMap": "data"}.get(kind, "spec")
    return {
        "apiVersion": "v1",
        "kind": kind,
        "metadata": {"name": name},
        field: claim if field == "spec" else {},
    }


def _left_to_do(
    needs: Needs, stubs: Sequence[Object], data_files: Sequence[Path], pulled: Sequence[str]
) -> Iterator[str]:
    if not needs.servers and not needs.fakes:
        yield "Fill in `reset` and `observe`: the job's variables name no server that is built in."
    if "postgres" in needs.servers and not data_files:
        yield "The database starts empty: under `reset`, load your tables and a few items."
    if pulled:
        yield f"No script lies beside the manifest, so the drill will pull {listing(pulled)}."
    if needs.unmet:
        yield f"Under `manifests`, add a server for {listing(needs.unmet)}, or a fake under `fakes`."
    if empty := [f"{stub['kind']} {stub['metadata']['name']}" for stub in stubs if "spec" not in stub]:
        yield f"Under `manifests`, put test values in {listing(empty)}."
    if needs.fakes:
        yield f"Under `fakes`, give the answers and idempotency keys of {listing(needs.fakes)}, if any."


def _yaml(data: Object, folder: Path) -> str:
    class Dumper(yaml.SafeDumper):
        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

    def text(dumper: Any, value: str | Path) -> Any:
        written = Path(os.path.relpath(value, folder)).as_posix() if isinstance(value, Path) else value
        return dumper.represent_scalar("tag:yaml.org,2002:str", written, "|" if "\n" in written else None)

    Dumper.add_representer(str, text)
    Dumper.add_multi_representer(Path, text)
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1000)
