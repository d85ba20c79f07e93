"""Something could not be checked, and may or may not be a fault.

With `--cluster`: the user may not read a kind of object, or what a command needs is not known.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem

HELP = "to see your rights in the cluster:\n  kubectl auth can-i --list"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if reasons := [found.message for found in context.unit.lookups if found.result == "not made"]:
        yield Problem(
            ("metadata", "name"), f"not checked in the cluster: {'; '.join(dict.fromkeys(reasons))}"
        )
