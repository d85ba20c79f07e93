"""The run deadline, with the time to stop, is longer than the shortest gap between runs.

A Job counts as active until its Pods are gone, which can take `terminationGracePeriodSeconds` after the
deadline. Under Forbid a hung run then holds back later runs. Under Replace it is deleted first, and never
counts as failed. Allow is left alone, since it asks for overlap. Where the next run is only late by the time
to stop, or the job runs more than twice a day, the finding is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import duration

HARM = Harm.MISTAKE
HELP = "end a run before the next is due:\n  activeDeadlineSeconds: 570"

_HALF_A_DAY = 43200


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if not (job.deadline and job.gaps) or job.concurrency_policy == "Allow":
        return
    deadline, grace, interval = job.deadline, job.termination_grace, max(job.gaps.shortest, 60)
    if deadline + grace > interval:
        is_forbid = job.concurrency_policy == "Forbid"
        effect = "a hung run holds back later runs" if is_forbid else "a hung run is replaced, never failed"
        to_stop = "" if deadline > interval else f", with {duration(grace)} to stop,"
        is_only_late = deadline <= interval and grace < min(interval, job.starting_deadline or interval)
        shorter = min(grace, interval // 2)
        yield Problem(
            (*JOB, "activeDeadlineSeconds"),
            f"the run deadline of {duration(deadline)}{to_stop} is longer "
            f"than the {duration(interval)} between runs, so {effect}",
            HELP.replace("570", str(interval - shorter))
            + (
                f"\n  terminationGracePeriodSeconds: {shorter}  # in the Pod's spec"
                if shorter < grace
                else ""
            ),
            shown="strict" if (is_forbid and is_only_late) or interval < _HALF_A_DAY else "always",
        )
