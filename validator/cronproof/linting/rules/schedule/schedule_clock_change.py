"""A clock change in the job's zone skips or repeats a run.

Kubernetes never runs a wall time that is skipped, and runs a repeated one twice; crontab makes up for both.
Changes at midnight or by half an hour can also lose or add runs later that day. The next five years are
searched. A job that runs in every hour keeps its rhythm and is left alone. One that runs in six hours of the
day or more soon makes up for a run. So does a daily backup, and a daily job that is named for cleaning up,
indexing, scanning or training. Those are reported under `strict` only.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.clock_changes import disturbed_runs
from cronproof.schedule.grammar import Fields
from cronproof.schedule.zones import wall_text

HARM = Harm.MISTAKE
HELP = "pick a time of day that the zone's changes do not touch, or a zone without any:\n  timeZone: Etc/UTC"

_SEARCH_SECONDS = 5 * 366 * 86400
_STARTS_AFRESH = (
    r"\b(?:cleanup|pruner?|vacuum|reindex|retrain)\b|\b(?:cleaner|indexer|scan(?:ner)?|train(?:ing)?)$"
)
_EFFECTS = {
    "skipped": "is skipped",
    "repeated": "happens twice",
    "extra": "is started although it is not in the schedule",
}


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.zone and isinstance(job.timing, Fields) and len(job.timing.hours) < 24:
        for run in disturbed_runs(
            job.timing, job.zone, context.policy.now, context.policy.now + _SEARCH_SECONDS
        ):
            yield Problem(
                SCHEDULE,
                f"the run of {wall_text(run.wall)} {_EFFECTS[run.kind]}, "
                f"because the clocks change in {job.spec['timeZone']}",
                shown="always"
                if len(job.timing.hours) < 6 and not _catches_up_daily(job, context)
                else "strict",
            )
            return


def _catches_up_daily(job: CronJob, context: Context) -> bool:
    from cronproof.linting.runtime.steps import is_backup  # a plain lint does not load the shell's rules

    is_daily = bool(job.gaps and job.gaps.longest <= 86400)
    return is_daily and bool(re.search(_STARTS_AFRESH, job.name) or is_backup(job.name, context.launches))
