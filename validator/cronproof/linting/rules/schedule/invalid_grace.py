"""The annotation `cronproof/grace-seconds` is not a number of seconds.

The alerts then use their default of an hour, and `cronproof status` cannot judge the job.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.grace import GRACE_ANNOTATION, parse_grace
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = 'give whole seconds, in quotes:\n  cronproof/grace-seconds: "5400"'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    try:
        parse_grace(job.annotations.get(GRACE_ANNOTATION))
    except ValueError as error:
        yield Problem(("metadata", "annotations", GRACE_ANNOTATION), str(error))
