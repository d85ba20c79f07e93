"""An object's annotations exceed 256 KiB in all.

The API server counts keys and values together.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, POD_METADATA, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.REFUSAL
HELP = (
    "move the large value into a ConfigMap, and keep its name here:\n"
    "  annotations:\n    example.com/config: my-config"
)

_MAX_BYTES = 256 * 1024


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    job_metadata = job.spec.get("jobTemplate", EMPTY).get("metadata", EMPTY)
    for path, metadata in (
        (("metadata",), job.metadata),
        (("spec", "jobTemplate", "metadata"), job_metadata),
        (POD_METADATA, job.pod_metadata),
    ):
        if "annotations" in metadata:
            size = sum(
                len(key.encode()) + len(value.encode()) for key, value in metadata["annotations"].items()
            )
            if size > _MAX_BYTES:
                message = f"the annotations take {size:,} bytes; the cluster refuses more than {_MAX_BYTES:,}"
                yield Problem((*path, "annotations"), message)
