"""Every image, init containers included, is pinned by digest.

A CronJob starts a new Pod for each run. With a tag, a push to the registry changes what runs tonight, with no
deployment and no way to roll back. The API server accepts a malformed reference; the pull then fails. So it
does for the numbered tags under `docker.io/bitnami`, which were withdrawn in 2025.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.runtime.facts import is_withdrawn
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.registry.reference import has_valid_name, is_digest, split_reference
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import quoted

HARM = Harm.OMISSION
HELP = (
    "pin it; `crane digest IMAGE` prints the digest:\n  image: "
    "registry.example.com/team/job:1.4.2@sha256:<64 hex digits>"
)


_WITHDRAWN_HELP = "use an image that is still published; `bitnamilegacy` has the old tags, with no updates"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        path, image = (*container.path, "image"), container.spec.get("image", "")
        if not has_valid_name(image):  # not shown: it may be a URL with a password
            message = "this is not an image reference, so every run fails to pull it"
            yield Problem(path, message, harm=Harm.FAILURE)
        elif "@" in image:
            if not is_digest(split_reference(image).digest):
                message = "the digest is not sha256: and 64 lower-case hex digits, so every pull fails"
                yield Problem(path, message, harm=Harm.FAILURE)
        elif is_withdrawn(image):
            message = (
                f"Bitnami has withdrawn its numbered tags from Docker Hub, so {quoted(image, 200)} "
                "can be pulled only from a node's cache or a mirror"
            )
            yield Problem(path, message, _WITHDRAWN_HELP, harm=Harm.FAILURE)
        else:
            yield unpinned(path, image)


def unpinned(path: KeyPath, image: str) -> Problem:
    message = "has no digest, so a push to its tag changes what the next run executes"
    return Problem(path, f"the image {quoted(image, 200)} {message}")
