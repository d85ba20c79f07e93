"""Make the values, render them, and compare the result with the originals."""

import copy
from dataclasses import dataclass

from cronproof.adopt.importing.chart import render
from cronproof.adopt.importing.comments import with_comments
from cronproof.adopt.importing.credentials import Credentials
from cronproof.adopt.importing.differences import ChangedField, differences
from cronproof.adopt.importing.gathering import Gathered
from cronproof.adopt.importing.original import CannotImport, Original
from cronproof.adopt.importing.settings import OTHER_CONTAINERS, settings_of
from cronproof.adopt.importing.values import values_of, values_text
from cronproof.inputs.subjects import LeftOut
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.registry.reference import split_reference

NO_IMAGE = "cronproof.invalid/none:latest"  # for a crontab, which names none

_STAND_IN = "@sha256:" + "0" * 64  # the chart renders no image without a digest


@dataclass
class Conversion:
    values: str  # empty if no job could be imported
    originals: list[Original]
    differences: dict[str, list[ChangedField]]  # by the CronJob's name
    unpinned: list[str]


def convert(gathered: Gathered, release: str, *, keep_behaviour: bool) -> Conversion:
    """Adds the jobs that it cannot convert to `gathered.left_out`."""
    by_name = {original.job.name: original for original in gathered.originals}
    jobs: dict[str, Mapping] = {}

    def refuse(name: str, refusal: CannotImport) -> None:
        jobs.pop(name, None)
        gathered.add(LeftOut(by_name.pop(name).where, f"{name}: {refusal}", True))

    def sift(names: list[str]) -> dict[str, CronJob]:
        """Helm stops at the first fault, so halve the jobs until each fault has its own."""
        try:
            return _rendered({name: jobs[name] for name in names}, release)
        except CannotImport as refusal:
            if len(names) == 1:
                refuse(names[0], refusal)
            else:
                sift(names[: len(names) // 2])
                sift(names[len(names) // 2 :])
            return {}

    credentials = Credentials(gathered.secrets)
    for name, original in list(by_name.items()):
        try:
            credentials.withhold(original)
        except CannotImport as refusal:
            refuse(name, refusal)
    for name, original in list(by_name.items()):
        try:
            credentials.check_none_is_left(original)
            jobs[name] = settings_of(original.job, keep_behaviour=keep_behaviour)
        except CannotImport as refusal:
            refuse(name, refusal)
    rendered = sift(list(jobs)) if jobs else {}
    if not jobs:
        return Conversion("", [], {}, [])
    rendered = rendered or _rendered(jobs, release)
    values = values_of(jobs)
    if values.get("image", {}).get("repository") == split_reference(NO_IMAGE).repository:
        del values["image"]
    images = (container.spec["image"] for each in by_name.values() for container in each.job.containers)
    comments = {name: original.comments for name, original in by_name.items()}
    return Conversion(
        with_comments(values_text(values), comments, credentials.known()),
        list(by_name.values()),
        {name: differences(original.job, rendered[name]) for name, original in by_name.items()},
        sorted({image for image in images if not split_reference(image).digest}),
    )


def _rendered(jobs: dict[str, Mapping], release: str) -> dict[str, CronJob]:
    jobs = copy.deepcopy(jobs)
    for settings in jobs.values():
        for owner in (settings, *(each for kind in OTHER_CONTAINERS for each in settings.get(kind, ()))):
            if (tag := owner["image"].get("tag")) and not split_reference(tag).digest:
                owner["image"]["tag"] += _STAND_IN
    rendered = render(values_text(values_of(jobs)), release)
    for container in (each for job in rendered.values() for each in job.containers):
        container.spec["image"] = container.spec["image"].removesuffix(_STAND_IN)
    return rendered
