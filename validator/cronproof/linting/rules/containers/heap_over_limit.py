"""The Java or Node.js heap may grow past the container's memory limit.

The runtime sees no reason to collect garbage before the heap is full, so a large run is killed for lack of
memory first. `-Xmx` and `--max-old-space-size` are read from the command and from the variables that those
runtimes use.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.support.keypaths import KeyPath, value_at

HARM = Harm.MISTAKE
HELP = "leave room beside the heap, or let it follow the limit:\n  -XX:MaxRAMPercentage=75"

_VARIABLES = {"JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "NODE_OPTIONS"}
_HEAP = r"(?:-Xmx([0-9]{1,15})([kKmMgG]?)|--max[-_]old[-_]space[-_]size=([0-9]{1,9}))\b"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        spec = container.spec
        names = [entry.get("name") for entry in spec.get("env", ())]
        line = " ".join(spec.get("command", []) + spec.get("args", []))
        sizes = _sizes(spec) if "-Xmx" in line or "--max" in line or not _VARIABLES.isdisjoint(names) else ()
        if sizes and (limit := parse_quantity(value_at(spec, ("resources", "limits", "memory")) or 0)):
            path, (java, unit, node) = sizes[-1]
            size = int(java) * 1024 ** " kmg".index(unit.lower() or " ") if java else int(node) * 2**20
            if size > limit:
                message = (
                    f"the heap may grow to {size // 2**20}Mi, but the memory limit is {limit // 2**20}Mi"
                )
                yield Problem((*container.path, *path), f"{message}, so a large run is killed")


def _sizes(spec: Mapping) -> list[tuple[KeyPath, tuple[str, str, str]]]:
    """The last one wins, and the command line comes after the variables."""
    settings: list[tuple[KeyPath, str]] = [
        (("env", index, "value"), entry.get("value", ""))
        for index, entry in enumerate(spec.get("env", ()))
        if entry.get("name") in _VARIABLES
    ]
    for field in ("command", "args"):
        settings += [((field, index), word) for index, word in enumerate(spec.get(field, ()))]
    return [(path, match) for path, text in settings for match in re.findall(_HEAP, text)]
