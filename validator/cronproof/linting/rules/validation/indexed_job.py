"""The settings of an Indexed Job do not fit together.

Indexed needs `completions`, and the per-index limits need Indexed. Each Pod's host name is the Job's name
plus its index, so with a dotted or long name the CronJob is accepted and every Job is refused.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = "write:\n  completionMode: Indexed\n  completions: 4\n  backoffLimitPerIndex: 1\n  maxFailedIndexes: 2"

_MAX_INDEXES = 100_000
_MAX_WITH_MANY_COMPLETIONS = 10_000
_MAX_HOST_NAME = 63


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    spec = job.job
    is_indexed = spec.get("completionMode") == "Indexed"
    if is_indexed or "backoffLimitPerIndex" in spec or "maxFailedIndexes" in spec:
        for field, fault in _faults(spec, is_indexed):
            yield Problem((*JOB, field), f"{fault}; the cluster refuses it")
    if is_indexed and spec.get("completions", 0) > 0:
        host = f"{job.name}-29000000-{spec['completions'] - 1}"
        if "." in host or len(host) > _MAX_HOST_NAME:
            yield Problem(
                ("metadata", "name"),
                f"Pod host names such as {quoted(host)} cannot have "
                f"a dot or more than {_MAX_HOST_NAME} characters; "
                "the CronJob is accepted, but no Job is ever created",
                "use a shorter name without dots:\n  name: nightly-report",
            )


def _faults(spec: Mapping, is_indexed: bool) -> Iterator[tuple[str, str]]:
    completions, parallelism = spec.get("completions"), spec.get("parallelism", 1)
    if is_indexed and completions is None:
        yield "completions", "an Indexed Job needs `completions`"
    if is_indexed and parallelism > _MAX_INDEXES:
        yield "parallelism", f"an Indexed Job's `parallelism` is at most {_MAX_INDEXES}"
    if "backoffLimitPerIndex" in spec and not is_indexed:
        yield "backoffLimitPerIndex", "`backoffLimitPerIndex` needs completionMode Indexed"
    if "maxFailedIndexes" in spec and "backoffLimitPerIndex" not in spec:
        yield "maxFailedIndexes", "`maxFailedIndexes` needs `backoffLimitPerIndex`"
    if completions is None:
        return
    if spec.get("maxFailedIndexes", 0) > max(completions, 0):
        yield "maxFailedIndexes", "`maxFailedIndexes` is above `completions`"
    if completions > _MAX_INDEXES and "backoffLimitPerIndex" in spec:
        for field, value in (
            ("maxFailedIndexes", spec.get("maxFailedIndexes")),
            ("parallelism", parallelism),
        ):
            if value is None or value > _MAX_WITH_MANY_COMPLETIONS:
                yield (
                    field,
                    "with so many completions, "
                    f"`{field}` must be set to at most {_MAX_WITH_MANY_COMPLETIONS}",
                )
