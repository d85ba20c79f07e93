"""A workload pulls the job's image with a pull secret that the job lacks.

The job works on a node that has the image already, and waits in `ImagePullBackOff` on any other. If the job's
ServiceAccount is not in view, it may hold the secret. Known public images are left alone.
"""

import re
from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, unless_excused, workloads
from cronproof.linting.runtime.facts import UNKNOWN, image_of
from cronproof.model.cronjob import CronJob, Mapping, service_account_of
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.registry.reference import split_reference
from cronproof.support.keypaths import mappings_at

HARM = Harm.LIKELY_FAILURE
HELP = "add, in the Pod's spec:\n  imagePullSecrets:\n    - name: my-registry"

_PUBLIC = r"(?:docker\.io/)?(?:library/)?[^/]+|(?:registry\.k8s\.io|public\.ecr\.aws|mcr\.microsoft\.com)/.*"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    account = context.unit.named("ServiceAccount", job.service_account)
    if job.pod.get("imagePullSecrets") or _has_secrets(account):
        return
    for container in job.containers:
        for workload in context.unit.look_up(
            _by_image, split_reference(container.spec.get("image", "")).repository
        )[:1]:
            yield Problem(
                (*container.path, "image"),
                f"{described(workload)} pulls this image with a pull secret, and the job has none",
                shown="always" if account else unless_excused(context.unit),
            )
            return


def _by_image(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    """The workloads that need a pull secret."""
    for workload in workloads(unit):
        account = unit.named("ServiceAccount", service_account_of(workload.pod), workload.member)
        if mappings_at(workload.pod, "imagePullSecrets") or _has_secrets(account):
            images = {
                split_reference(str(each.get("image"))).repository
                for each in workload.containers
                if _may_be_private(each)
            }
            # With images from several places, the secret may be for another of them.
            if len({image.rpartition("/")[0] for image in images}) == 1:
                yield from ((image, workload.member) for image in images)


def _has_secrets(account: Member | None) -> bool:
    return bool(account and account.manifest.get("imagePullSecrets"))


def _may_be_private(container: Mapping) -> bool:
    image = str(container.get("image"))
    return image_of(image) is UNKNOWN and not re.fullmatch(_PUBLIC, split_reference(image).repository)
