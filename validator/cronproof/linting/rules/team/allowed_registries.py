"""An image comes from outside `allowedRegistries`.

An entry is a registry, or a registry and a path. It matches whole path segments, and a name without a
registry counts as Docker Hub's. Silent unless the configuration has the key.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.registry.reference import split_reference
from cronproof.support.words import listing, quoted

HARM = Harm.TEAM_RULE
HELP = "mirror the image into an allowed registry:\n  image: registry.example.com/team/job@sha256:<digest>"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    allowed = context.policy.allowed_registries
    for container in job.containers if allowed else ():
        image = container.spec.get("image", "")
        repository = split_reference(image).full_repository
        if not any(f"{repository}/".startswith(f"{entry.rstrip('/')}/") for entry in allowed):
            message = f"the image {quoted(repository, 200)} is not from {listing(allowed, 'or')}"
            yield Problem((*container.path, "image"), message)
