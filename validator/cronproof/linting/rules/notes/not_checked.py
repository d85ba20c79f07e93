"""Something could not be checked, and may or may not be a fault.

With `--cluster`: the user may not read a kind of object, so a reference to one was not looked up.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem
from cronproof.support.words import listing

HELP = "grant `get` on the kind"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if context.unit.lookups and (
        kinds := {kind for (kind, _), status in context.unit.lookups.items() if status == 403}
    ):
        yield Problem(
            ("metadata", "name"),
            f"you may not read objects of kind {listing(sorted(kinds))} here, "
            "so the job was not checked against them",
            "ask for `get` on what the job refers to, and `list` on services; "
            "to see your rights:\n  kubectl auth can-i --list",
        )
