"""From the command line to the CronJobs to play."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from cronproof.inputs.flags import units_from
from cronproof.inputs.objects import Found, Unreadable, cronjobs_of
from cronproof.inputs.subjects import LeftOut, ScheduledJob, Subjects, from_expression, from_manifests
from cronproof.model.cronjob import CronJob
from cronproof.model.grace import GRACE_ANNOTATION, parse_grace
from cronproof.simulate.arguments import parse_range
from cronproof.simulate.manifest import NEEDED_PATHS, load_of, spec_of
from cronproof.simulate.model import POLICIES, Work
from cronproof.simulate.status import status_of
from cronproof.simulate.study import SimulatedJob
from cronproof.support.durations import parse_duration
from cronproof.support.errors import CronproofError
from cronproof.support.words import did_you_mean, quoted

DEFAULT_DURATION = 60


def subjects_from(args: argparse.Namespace) -> Subjects:
    found = map(_with_status, cronjobs_of(units_from(args, args.paths)))
    if not (args.paths or args.cluster):
        if args.schedule is None:
            raise CronproofError("name a manifest, or give --schedule, as in: --schedule '*/3 * * * *'")
        return Subjects([from_expression(args.schedule, args.zone)])
    needs = [*NEEDED_PATHS, *([("metadata", "annotations", GRACE_ANNOTATION)] if args.grace is None else [])]
    subjects = from_manifests(found, zone=args.zone, schedule=args.schedule, needs=needs)
    if args.grace is None:
        subjects.usable = [subject for subject in subjects.usable if _has_readable_grace(subject, subjects)]
    subjects.report()
    if args.only:
        chosen = {index for pattern in args.only for index in _matching(subjects.usable, pattern, "--only")}
        subjects.usable = [subjects.usable[index] for index in sorted(chosen)]
    for flag in ("schedule", "edit", "compare"):
        if getattr(args, flag) and len(subjects.usable) > 1:
            raise CronproofError(
                f"--{flag} takes one CronJob, and the input has {len(subjects.usable):,}; "
                f"pick one, as in: --only {subjects.usable[0].name}"
            )
    return subjects


def _with_status(entry: Found | Unreadable) -> Found | Unreadable:
    if isinstance(entry, Unreadable) or not (live := entry.sourced.source.live):
        return entry
    metadata = entry.job.metadata | {"creationTimestamp": live["metadata"].get("creationTimestamp")}
    return entry._replace(
        job=CronJob(entry.job.manifest | {"metadata": metadata, "status": live.get("status")})
    )


def _has_readable_grace(subject: ScheduledJob, subjects: Subjects) -> bool:
    try:
        parse_grace(subject.job.annotations.get(GRACE_ANNOTATION))
    except ValueError as error:
        subjects.left_out.append(LeftOut(subject.source, f"{subject.name}: {error}; or give --grace", True))
        return False
    return True


def cases_from(args: argparse.Namespace, subjects: Sequence[ScheduledJob]) -> list[SimulatedJob]:
    if not 1 <= args.exit_code <= 255:
        raise CronproofError("--exit-code must be 1 to 255")
    overrides, starts_live = _overrides(args), args.cluster and args.start is None
    cases = []
    for subject, (shortest, longest) in zip(subjects, _durations(args.duration, subjects), strict=True):
        status = status_of(subject.job.manifest) if starts_live else None
        spec = replace(spec_of(subject, args.exit_code), status=status, **overrides)
        if args.grace is None and (own := subject.job.annotations.get(GRACE_ANNOTATION)) is not None:
            spec = replace(spec, grace=int(own))
        work = Work(shortest, longest, f"{args.seed} {subject.name}" if longest > shortest else "")
        specs = [replace(spec, policy=policy) for policy in POLICIES] if args.compare else [spec]
        cases += [SimulatedJob(subject, each, work, load_of(subject.job, spec.pods)) for each in specs]
    return cases


def _overrides(args: argparse.Namespace) -> dict[str, Any]:
    overrides: dict[str, Any] = {"policy": args.policy} if args.policy else {}
    for name in ("starting_deadline", "active_deadline"):
        if (text := getattr(args, name)) is not None:
            overrides[name] = None if text == "none" else parse_duration(text, "--" + name.replace("_", "-"))
    if args.grace is not None:
        overrides["grace"] = parse_duration(args.grace, "--grace")
    if args.backoff_limit is not None:
        if args.backoff_limit < 0:
            raise CronproofError("--backoff-limit cannot be negative")
        overrides["backoff_limit"] = args.backoff_limit
    return overrides


def _durations(texts: Sequence[str], subjects: Sequence[ScheduledJob]) -> list[tuple[int, int]]:
    """One given for a name wins over one given for all."""
    durations = [(DEFAULT_DURATION, DEFAULT_DURATION)] * len(subjects)
    for text in sorted(texts, key=lambda text: "=" in text):
        pattern, named, bounds = text.rpartition("=")
        parsed = parse_range(bounds)
        for index in _matching(subjects, pattern, "--duration") if named else range(len(subjects)):
            durations[index] = parsed
    return durations


def _matching(subjects: Sequence[ScheduledJob], pattern: str, flag: str) -> list[int]:
    found = [
        index
        for index, subject in enumerate(subjects)
        if fnmatchcase(subject.name, pattern) or fnmatchcase(subject.job.name, pattern)
    ]
    if not found:
        hint = did_you_mean(pattern, [subject.job.name for subject in subjects])
        raise CronproofError(f"{flag}: no CronJob is named {quoted(pattern)}{hint}")
    return found
