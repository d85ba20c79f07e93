"""The run deadline is longer than the shortest gap between runs.

Under Forbid a hung run then holds back later runs before it is ended. Under Replace it is deleted before the
deadline, and never counts as failed. Allow is left alone, since it asks for overlap.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import duration

HARM = Harm.MISTAKE
HELP = "end a run before the next is due:\n  activeDeadlineSeconds: 600"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    deadline = job.deadline or 0
    if job.gaps and job.concurrency_policy != "Allow" and deadline > (interval := max(job.gaps.shortest, 60)):
        is_forbid = job.concurrency_policy == "Forbid"
        effect = "a hung run holds back later runs" if is_forbid else "a hung run is replaced, never failed"
        yield Problem(
            (*JOB, "activeDeadlineSeconds"),
            f"the run deadline of {duration(deadline)} is longer "
            f"than the {duration(interval)} between runs, so {effect}",
            HELP.replace("600", str(interval)),
        )
