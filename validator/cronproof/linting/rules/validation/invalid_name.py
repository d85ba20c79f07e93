"""The CronJob's name or namespace is missing, malformed or too long.

The controller adds 11 characters to the name for each Job, and a Job's name has at most 63.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.REFUSAL
HELP = "use at most 52 lower-case letters, digits and dashes:\n  name: nightly-report"

_MAX_NAME = 52
_GENERATED_SUFFIX = 5


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    prefix = job.metadata.get("generateName", "")
    if len(job.name) > _MAX_NAME:
        message = f"the name has {len(job.name)} characters; the cluster refuses more than {_MAX_NAME}"
        yield Problem(("metadata", "name"), message)
    elif not job.name and not prefix:
        yield Problem(("metadata", "name"), "`name` is missing; the cluster refuses it")
    elif not job.name and len(prefix) + _GENERATED_SUFFIX > _MAX_NAME:
        message = f"the generated name would have more than {_MAX_NAME} characters; the cluster refuses it"
        yield Problem(("metadata", "generateName"), message)
