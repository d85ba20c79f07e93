"""The CronJobs that `explain` and `simulate` work on, and what had to be left out."""

import sys
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cronproof.inputs.objects import Found, Unreadable
from cronproof.inputs.rendering.openshift import ProcessedTemplate
from cronproof.model.cronjob import SCHEDULE, TIME_ZONE, CronJob
from cronproof.model.objects import object_name
from cronproof.model.slots import DEFAULT_ZONE
from cronproof.schedule.dialects import translate
from cronproof.schedule.english import remarks
from cronproof.schedule.grammar import Every, ScheduleError, parse
from cronproof.schedule.zones import Zone, load_zone, zone_names
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.terminal import printable
from cronproof.support.words import did_you_mean, duration, quoted


class ScheduledJob(NamedTuple):
    name: str  # `namespace/name`; empty for a bare expression
    source: str  # file and line
    schedule: str
    zone: str
    zone_is_assumed: bool
    notes: tuple[str, ...]
    job: CronJob
    target: str = ""  # empty for a plain file


class LeftOut(NamedTuple):
    source: str
    message: str
    is_error: bool  # an unrendered template is not


@dataclass
class Subjects:
    usable: list[ScheduledJob] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return int(any(entry.is_error for entry in self.left_out))

    def left_out_json(self) -> list[dict[str, str]]:
        return [{"source": entry.source, "message": entry.message} for entry in self.left_out]

    def report(self) -> None:
        """Names what was left out. Raises CronproofError if that is everything."""
        for entry in self.left_out:
            print(printable(f"{entry.source}: left out: {entry.message}"), file=sys.stderr)
        if not self.usable:
            raise CronproofError(f"found no {'usable ' if self.left_out else ''}CronJob in the input")


def schedule_problem(expression: str) -> str | None:
    try:
        parse(expression)
    except ScheduleError as error:
        remark, spelling, zone = translate(expression)
        advice = f"Write {quoted(spelling)}" if spelling else ""
        advice += f" with the zone {zone}" if advice and zone in zone_names() else ""
        refusal = f"Kubernetes refuses the schedule {quoted(expression)}: {str(error)[:200]}"
        return ". ".join(filter(None, (refusal, remark, advice)))
    return None


def zone_problem(zone: str) -> str | None:
    if zone in zone_names():
        return None
    hint = did_you_mean(zone, sorted(zone_names())) or ", such as Etc/UTC or Europe/Berlin"
    return f"{quoted(zone)} is not an IANA time zone{hint}"


def common_zone(subjects: Iterable[ScheduledJob]) -> Zone:
    """In which to read and show times: the one that all have, or else UTC."""
    names = {subject.zone for subject in subjects}
    return load_zone(names.pop() if len(names) == 1 else DEFAULT_ZONE)


def check_flags(schedule: str | None, zone: str | None) -> None:
    if schedule is not None and (problem := schedule_problem(schedule)):
        raise CronproofError(problem)
    if zone is not None and (problem := zone_problem(zone)):
        raise CronproofError(f"--zone {problem}")


def from_expression(expression: str, zone: str | None) -> ScheduledJob:
    check_flags(expression, zone)
    notes = () if zone else ("No --zone was given, so UTC is assumed.",)
    return ScheduledJob("", "", expression, zone or DEFAULT_ZONE, not zone, notes, CronJob({}))


def from_manifests(
    entries: Iterable[Found | Unreadable],
    *,
    zone: str | None,
    schedule: str | None = None,
    needs: Collection[KeyPath] = (),
) -> Subjects:
    """`zone` and `schedule` replace the manifests' own. A bad value at a path in `needs` leaves a job out."""
    check_flags(schedule, zone)
    needed = {*needs, *(() if schedule else (SCHEDULE,)), *(() if zone else (TIME_ZONE,))}
    subjects = Subjects()
    for entry in entries:
        if isinstance(entry, Unreadable):
            subjects.left_out.append(LeftOut(entry.where, entry.reason, not entry.is_template))
        elif problem := _first_problem(entry, needed):
            name = object_name(entry.job.manifest) or "a CronJob"
            value = value_at(entry.sourced.manifest, problem[0])
            is_parameter = isinstance(entry.sourced.document, ProcessedTemplate) and "${" in str(value)
            reason = f"the parameter {value} has no value" if is_parameter else problem[1]
            subjects.left_out.append(
                LeftOut(entry.sourced.where(problem[0]), f"{name}: {reason}", not is_parameter)
            )
        else:
            subjects.usable.append(_subject(entry, schedule, zone))
    return subjects


def _first_problem(found: Found, needed: Collection[KeyPath]) -> tuple[KeyPath, str] | None:
    spec = found.job.spec
    if SCHEDULE in needed and "schedule" in spec and (problem := schedule_problem(spec["schedule"])):
        return SCHEDULE, problem
    if TIME_ZONE in needed and "timeZone" in spec and (problem := zone_problem(spec["timeZone"])):
        return TIME_ZONE, problem
    for path, message in found.schema_problems:
        if path in needed:
            return path, message
    return (SCHEDULE, "it has no schedule") if SCHEDULE in needed and "schedule" not in spec else None


def _subject(found: Found, schedule: str | None, zone: str | None) -> ScheduledJob:
    spec, notes = found.job.spec, []
    own_zone = spec.get("timeZone")
    if own_zone is None:
        notes.append(f"With no timeZone, the controller's own zone applies; {zone or 'UTC'} is assumed.")
    elif zone and zone != own_zone:
        notes.append(f"--zone replaces its timeZone, {own_zone[:100]}.")
    if found.schema_problems:
        path, message = found.schema_problems[0]
        notes.append(f"{found.sourced.where(path)}: {message} (see cronproof lint).")
    chosen = zone or own_zone or DEFAULT_ZONE
    name = object_name(found.job.manifest) or "(unnamed)"
    return ScheduledJob(
        name,
        found.sourced.where(),
        schedule or spec["schedule"],
        chosen,
        own_zone is None,
        tuple(notes),
        found.job,
        found.sourced.source.unit,
    )


def schedule_notes(subject: ScheduledJob, starting_deadline: int | None) -> list[str]:
    timing = parse(subject.schedule)
    notes = [*subject.notes, *remarks(timing)]
    if starting_deadline == 0:
        notes.append("With a starting deadline of 0, no run ever starts.")
    elif isinstance(timing, Every) and starting_deadline and starting_deadline < timing.seconds:
        notes.append(
            f"No run ever starts: the controller counts @every from the start of the "
            f"{duration(starting_deadline)} starting deadline, which is shorter than the interval."
        )
    return notes
