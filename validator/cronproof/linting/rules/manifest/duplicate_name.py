"""Two CronJobs in one file or one rendered set have the same name and namespace.

Only the last one applied exists; the other job never runs. Separate files are not compared, since they are
often the same job for different environments.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = "give each a name of its own:\n  name: nightly-report-eu"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    first = context.unit.first_of_its_name
    if first.order != context.unit.own.order and job.name:
        where = f" (from line {first.line})" if first.line not in (0, context.unit.own.line) else ""
        message = f"an earlier CronJob{where} is also named {quoted(job.name)}, so one overwrites the other"
        yield Problem(("metadata", "name"), message)
