"""Shared by the validator's tests."""

import csv
import json
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(__file__).parent / "data"
FAULTS = DATA / "faults"
CLEAN_TEXT = (FAULTS / "00-clean.yaml").read_text()
_CLEAN_JSON = json.dumps(yaml.safe_load(CLEAN_TEXT))
CORPUS = ROOT.parent / "shared/corpus"
DIGEST = "sha256:" + "a" * 64

needs_corpus = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="the third-party manifests of ../shared/corpus are absent"
)


class _Removed:
    def __repr__(self):
        return "REMOVED"


REMOVED = _Removed()

_JOB = ("spec", "jobTemplate", "spec")
_PLACES = {
    "top": (),
    "meta": ("metadata",),
    "spec": ("spec",),
    "job": _JOB,
    "pod_meta": (*_JOB, "template", "metadata"),
    "pod": (*_JOB, "template", "spec"),
    "container": (*_JOB, "template", "spec", "containers", 0),
    "security": (*_JOB, "template", "spec", "containers", 0, "securityContext"),
}


def put(manifest, path, value):
    node = manifest
    for key in path[:-1]:
        node = node[key]
    if value is REMOVED:
        del node[path[-1]]
    else:
        node[path[-1]] = value
    return manifest


def cronjob(**changes):
    """The clean CronJob, changed as in `cronjob(spec={"timeZone": REMOVED})`."""
    manifest = json.loads(_CLEAN_JSON)
    for place, fields in changes.items():
        for key, value in fields.items():
            put(manifest, (*_PLACES[place], key), value)
    return manifest


def container(name, **fields):
    """A second container with no fault of its own."""
    return (
        cronjob()["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]
        | {"name": name}
        | fields
    )


def as_yaml(*manifests):
    return yaml.dump_all(json.loads(json.dumps(manifests)), Dumper=yaml.CSafeDumper, sort_keys=False)


def index_of(folder):
    with (folder / "index.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def oracle(name):
    return [json.loads(line) for line in (DATA / "oracle" / name).read_text().splitlines()]
