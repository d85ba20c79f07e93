"""A variable is set twice in one container, to different values.

The later one wins, with no more than a warning from kubectl, and a patch that removes one removes both. A
later value that builds on the earlier one, as `$(PATH):/app` does, is left alone. A plain value that
overrides a reference is usually meant, and is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = "remove one of the two, or give it a name of its own"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        entries = container.spec.get("env", ())
        earlier: dict[str, Mapping] = {}
        for index, entry in enumerate(entries) if len(entries) > 1 else ():
            name = entry.get("name", "")
            if earlier.get(name, entry) != entry and name and f"$({name})" not in entry.get("value", ""):
                message = f"{quoted(name)} is set a second time, and this value silently replaces the first"
                is_override = "valueFrom" in earlier[name] and bool(entry.get("value"))
                path = (*container.path, "env", index, "name")
                yield Problem(path, message, shown="strict" if is_override else "always")
            earlier[name] = entry
