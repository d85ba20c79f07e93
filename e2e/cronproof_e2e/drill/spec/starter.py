"""`--init`: a commented drill file, with the servers, fakes and images that the job seems to need."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from cronproof.inputs import is_chart
from cronproof.inputs.options import HelmOptions
from cronproof.model.objects import is_cronjob
from cronproof.registry.reference import split_reference
from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.servers import KNOWN_SERVICES
from cronproof_e2e.drill.spec.completeness import missing_references
from cronproof_e2e.drill.spec.confinement import is_needed, outside_storage, stays_inside
from cronproof_e2e.drill.spec.manifests import Manifest, in_namespace, read_objects
from cronproof_e2e.drill.spec.needs import Needs, image_source
from cronproof_e2e.drill.spec.subject import check_shape, checked_cronjob

_DATA_FILES = ("schema.sql", "seed.sql")
_FAKE_HELP = """\
# Fake HTTP and HTTPS services. A request that one accepts is an effect. With no `answers`, it accepts all:
#     answers:
#       - {request: POST /v1/charges, status: 201, body: {id: ch_$(ID)}}
# If the real service drops a repeated request, say how it knows one:
#     idempotencyKey: {header: Idempotency-Key}
"""
_OPTIONAL = """\
# What the job promises, where exactly once cannot be had, as with mail.
# guarantee: {{{server}: at-least-once}}

# A worker that takes what the job enqueues. Effects are read once it has drained the queue.
# workers: {{worker: {{run: celery worker}}}}

# What is no effect, such as a log of runs.
# bookkeeping: [{server}/job_runs]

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
"""


def starter(source: str, values: list[str], folder: Path) -> tuple[str, list[str]]:
    """A drill file in `folder` for the first CronJob of a manifest or chart, and what is left to do."""
    objects = list(read_objects(Path(source), HelmOptions(values, release="drill")))
    cronjobs = [manifest for manifest in objects if is_cronjob(manifest.data)]
    if not cronjobs:
        raise CronproofError(f"there is no CronJob in {source}")
    first, *others = cronjobs
    view, around = checked_cronjob(first), list(filter(is_needed, objects))
    around = [in_namespace(manifest, around) for manifest in around]
    left_out = sorted({manifest.kind for manifest in around if not stays_inside(manifest)})
    around = list(filter(stays_inside, around))
    for manifest in around:
        check_shape(manifest)
    left_out += sorted({name for manifest in (first, *around) for name in outside_storage(manifest)})
    needs, folders = (
        Needs(first, around),
        [folder, Path(source) if Path(source).is_dir() else Path(source).parent],
    )
    cronjob: Object = {"chart" if is_chart(source) else "manifest": Path(source)}
    cronjob |= {"values": list(map(Path, values))} if values else {}
    images = {
        split_reference(container["image"]).tagged: image_source(container, folders)
        for manifest in (*around, first)
        for _, container in manifest.containers()
    }
    stubs = [
        _stub(reference.kind, reference.name) for reference in missing_references(view, around, needs.env)
    ]
    data_files = _data_files(folders)
    server = next(iter(needs.servers or _services(around) or needs.fakes), "database")

    def section(comment: str, key: str, value: object) -> str:
        return comment + _yaml({key: value}, folder) if value else ""

    sections = [
        "# Run this with `cronproof drill`. Paths are relative to this file.\nversion: 1\n",
        section("", "cronjob", cronjob | {"name": first.name})
        + "".join(f"  # name: {other.name}\n" for other in others[:10]),
        section(
            "# Each image's source: pull, conda, debian, python, node, binary, builtin, archive or local.\n",
            "images",
            images,
        ),
        section("# Throw-away servers, each behind a Service of its name.\n", "servers", needs.servers),
        section(
            "# What may reach outside the drill's namespace. Storage becomes an empty claim.\n",
            "leaveOut",
            left_out,
        ),
        section(_FAKE_HELP, "fakes", needs.fakes),
        section("# Test values for the job's variables.\n", "env", needs.env),
        section(
            "# Stand-ins for objects that the job needs. Files of manifests can be listed too.\n",
            "manifests",
            stubs,
        ),
        section(
            "# Make the data that each trial starts from. Date some items before $CRONJOB_SLOT.\n",
            "setup",
            list(needs.setup(data_files)),
        ),
        _OPTIONAL.format(server=server),
    ]
    return "\n".join(filter(None, sections)), list(_left_to_do(needs, stubs, bool(data_files), images))


def _services(objects: Sequence[Manifest]) -> list[str]:
    return [manifest.name for manifest in objects if manifest.kind == "Service"]


def _data_files(folders: Sequence[Path]) -> list[Path]:
    found = ([folder / name for folder in folders if (folder / name).is_file()] for name in _DATA_FILES)
    return [paths[0] for paths in found if paths]


def _stub(kind: str, name: str) -> Object:
    field = "stringData" if kind == "Secret" else "data"
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, field: {}}


def _left_to_do(needs: Needs, stubs: Sequence[Object], has_data: bool, images: Object) -> Iterator[str]:
    if not has_data:
        yield "Give the job some work: load a few items under `setup`, or list objects under `manifests`."
    if pulled := [name for name, source in images.items() if "pull" in source]:
        yield f"No script lies beside the manifest, so the drill will pull {listing(pulled)}."
    if built := [name for name, source in images.items() if not source.keys() & {"pull", "builtin"}]:
        yield f"The drill builds a stand-in for {listing(built)}. For the very image, write `pull: IMAGE`."
    if needs.unmet:
        yield f"Under `manifests`, add a server for {listing(needs.unmet)}, or a fake under `fakes`."
    if empty := [f"{stub['kind']} {stub['metadata']['name']}" for stub in stubs]:
        yield f"Under `manifests`, put test values in {listing(empty)}."
    if plain := [host for host in needs.fakes if host not in KNOWN_SERVICES]:
        yield f"Under `fakes`, give the answers and idempotency keys of {listing(plain)}, if any."


def _yaml(data: Object, folder: Path) -> str:
    class StarterDumper(yaml.SafeDumper):
        def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
            super().increase_indent(flow, False)

    def text(dumper: Any, value: str | Path) -> Any:
        written = Path(os.path.relpath(value, folder)).as_posix() if isinstance(value, Path) else value
        return dumper.represent_scalar("tag:yaml.org,2002:str", written, "|" if "\n" in written else None)

    StarterDumper.add_representer(str, text)
    StarterDumper.add_multi_representer(Path, text)
    return yaml.dump(data, Dumper=StarterDumper, sort_keys=False, allow_unicode=True, width=1000)
