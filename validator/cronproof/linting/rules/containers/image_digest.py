"""Every image, init containers included, is pinned by digest.

A CronJob starts a new Pod for each run. With a tag, a push to the registry changes what runs tonight, with no
deployment and no way to roll back. The API server accepts a malformed reference; the pull then fails.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.registry.reference import has_valid_name, is_digest, split_reference
from cronproof.support.words import quoted

HARM = Harm.OMISSION
HELP = (
    "pin it; `crane digest IMAGE` prints the digest:\n  image: "
    "registry.example.com/team/job:1.4.2@sha256:<64 hex digits>"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        image = container.spec.get("image", "")
        if not has_valid_name(image):  # not shown: it may be a URL with a password
            message = "this is not an image reference, so every run fails to pull it"
        elif "@" not in image:
            message = (
                f"the image {quoted(image, 200)} has no digest, "
                "so a push to its tag changes what the next run executes"
            )
        elif not is_digest(split_reference(image).digest):
            message = (
                "the digest is not sha256: and 64 lower-case hex digits, so every run fails to pull the image"
            )
        else:
            continue
        yield Problem((*container.path, "image"), message)
