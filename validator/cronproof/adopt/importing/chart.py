"""The chart that comes with cronproof."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import cast

from cronproof.adopt.importing.original import CannotImport
from cronproof.inputs.reading.document import YamlDocument
from cronproof.inputs.reading.stream import read_documents
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.support.errors import CronproofError

_PACKAGE = Path(__file__).parents[2]
CHART = _PACKAGE / "_chart" if (_PACKAGE / "_chart").is_dir() else _PACKAGE.parents[1] / "charts/cronjobs"


@cache
def _values() -> Mapping:
    return cast("Mapping", YamlDocument((CHART / "values.yaml").read_text("utf-8"), 1).data)


def chart_defaults() -> Mapping:
    return cast("Mapping", _values()["defaults"])


def builtin_jobs() -> Mapping:
    return cast("Mapping", _values()["jobs"])


@cache
def values_schema() -> Mapping:
    return cast("Mapping", json.loads((CHART / "values.schema.json").read_text("utf-8")))


def render(values: str, release: str) -> dict[str, CronJob]:
    """The CronJobs by name. Raises CannotImport, with the chart's reason."""
    if not (helm := shutil.which("helm")):
        raise CronproofError("import renders its result to check it, so it needs Helm 3 or 4 on PATH")
    try:
        command = [helm, "template", "--values=-", "--", release, str(CHART)]
        done = subprocess.run(command, input=values.encode(), capture_output=True, check=False)
    except OSError as error:
        raise CronproofError(f"cannot run helm: {error.strerror}") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").partition("\nUse --debug")[0]
        reason = re.sub(r"(?s)^.*?(execution error at \S+|chart\(s\):\s+cronjobs:)", "", reason)
        raise CannotImport(f"the chart refuses it: {' '.join(reason.split()).removeprefix('- ')}")
    manifests = (document.data for document in read_documents(done.stdout.decode()))
    return {each["metadata"]["name"]: CronJob(each) for each in manifests if each["kind"] == "CronJob"}
