"""A job that is ready to be drilled: its images, its stages and its undisturbed runs."""

import os
import random
import shlex
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from cronproof.secrets import remember
from cronproof.support.errors import CronproofError
from cronproof.support.words import choices_hint, count, listing
from cronproof_e2e.clusters import Cluster
from cronproof_e2e.drill.drills import CATALOGUE
from cronproof_e2e.drill.drills.baseline import CleanRuns, learn
from cronproof_e2e.drill.drills.rounds import Round, side_by_side
from cronproof_e2e.drill.drills.tally import Sweep
from cronproof_e2e.drill.reports.progress import Progress
from cronproof_e2e.drill.results import (
    Report,
    Result,
    Stop,
)
from cronproof_e2e.drill.spec.images import image_key, load_proxy_image
from cronproof_e2e.drill.spec.subject import Subject
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial, Pace

DRILLS = tuple(CATALOGUE)
UNDISTURBED = "undisturbed"
_MOST_STAGES = 8

# Images that run as root are common, and a drill is not the place to refuse them.
_POD_SECURITY = {"pod-security.kubernetes.io/enforce": "baseline"}


def chosen_drills(only: str | Sequence[str]) -> list[str]:
    names = [
        name.strip() for entry in ([only] if isinstance(only, str) else only) for name in entry.split(",")
    ]
    for name in names:
        if name not in DRILLS:
            raise CronproofError(f"there is no drill {name!r}{choices_hint(name, DRILLS)}")
    return [name for name in DRILLS if name in names or not names]


class Drills:
    """A job that is ready to be drilled. `open_drills` makes one."""

    _undisturbed: Result

    def __init__(self, subject: Subject, stages: Sequence[Stage], progress: Progress) -> None:
        self._subject, self._stages, self._progress = subject, stages, progress
        self._cluster = stages[0].namespace.cluster
        self._baseline: CleanRuns | None = None
        warm_ups: list[Callable[[], None]] = [partial(_warm_up, stage) for stage in stages[1:]]
        side_by_side([self._learn, *warm_ups])

    def run(
        self,
        only: str | Sequence[str] = (),
        *,
        repeat: int = 1,
        seed: int | None = None,
        points: int | None = None,
        at: int | None = None,
        keep_going: bool = False,
    ) -> Report:
        """Run every drill, or some, `repeat` times. Each round after the first takes the next seed."""
        names, started = chosen_drills(only), time.monotonic()
        seed = random.randrange(10_000) if seed is None else seed
        sweep = Sweep(points or self._subject.file.budget, at, keep_going)
        rounds = [Round(self._stages, self._baseline, self._progress) for _ in range(repeat)]
        results = [result for turn, one in enumerate(rounds) for result in one.run(names, seed + turn, sweep)]
        notes = [
            *self._notes(),
            *sorted({note for one in rounds for note in one.notes}),
            *_coverage(results),
        ]
        subject = self._subject
        return Report(
            *(subject.file.path, subject.name, subject.slot, seed, self._cluster.provider),
            self._undisturbed,
            results,
            notes,
            round(time.monotonic() - started, 1),
        )

    def check(self, drill: str, *, seed: int | None = None) -> Result:
        """For pytest: fail the test with the evidence unless the drill passes, or skip it."""
        from cronproof_e2e.drill.reports.text import text_report

        __tracebackhide__ = True
        report = self.run(drill, seed=seed)
        (result,) = report.results
        if result.verdict == "skipped":
            import pytest

            pytest.skip(f"{result.summary} {result.advice}".strip())
        if result.verdict != "pass":
            raise AssertionError(text_report(report))
        return result

    def _learn(self) -> None:
        def step(trial: DrillTrial) -> str:
            self._baseline = found = learn(trial)
            effects = f"Three runs gave the same {count(found.expected.effects.total(), 'line')} of effects"
            if not found.steps:
                return f"{effects}, with no step that the drill can see."
            targets = listing(dict.fromkeys(step.target for step in found.steps))
            steps = f"{count(len(found.steps), 'step')} on {targets}"
            points = count(len(found.points), "point")
            return f"{effects}, in {steps}, with {points} to strike.{trial.stage.complaints()}"

        self._undisturbed, _ = Round(self._stages, None, self._progress).attempt(
            self._stages[0], UNDISTURBED, step, Pace()
        )
        self._progress.finish(self._undisturbed)

    def _notes(self) -> list[str]:
        subject, notes = self._subject, [self._stages[0].egress_note]
        if not self._cluster.enforces_limits:
            notes.append("This cluster does not enforce memory and CPU limits, so the job ran without them.")
        if subject.not_applied:
            notes.append(f"Other objects of these kinds were not applied: {listing(subject.not_applied)}.")
        notes += [
            f"The effects in {name} are held to {word}." for name, word in subject.file.guarantee.items()
        ]
        if self._baseline and (places := self._baseline.expected.masks.places):
            notes.append(f"Masked, as it varies between undisturbed runs: {listing(places[:10])}.")
        if self._baseline and not self._baseline.pace.is_direct:
            notes.append("Every trial went through the kubelet and the Job controller, which is slower.")
        return notes


def _coverage(results: Sequence[Result]) -> Iterator[str]:
    if cells := [cell for result in results for cell in result.points]:
        tried = sum(cell.verdict in ("pass", "fail") for cell in cells)
        trials = count(sum(result.trials for result in results), "trial")
        yield f"{tried:,} of {len(cells):,} pairs of a point and a drill got a verdict, in {trials}."


def _warm_up(stage: Stage) -> None:
    """A first run can make other calls than the next, as when it loads a script into Redis."""
    stage.ignore_peers()
    with suppress(Stop, CronproofError):  # the first stage reports these
        trial = DrillTrial(stage, lambda _: None, Pace(stage.can_run_directly))
        trial.reset()
        trial.run_once()


@contextmanager
def open_subject(
    subject: Subject,
    cluster: Cluster,
    progress: Progress,
    parallel: int | None = None,
    keep: bool = False,
    allow_unfenced: bool = False,
) -> Iterator[Drills]:
    remember([manifest.data for manifest in subject.manifests])
    file, stop = subject.file, threading.Event()
    if cluster.has_route_out is False:
        subject.check_images_are_given()
    progress.step("set-up", "building and loading the images")
    images = {key: load(cluster) for key, load in subject.loaders.items()}
    named = file.data.get("proxyImage")
    proxy_image = images.get(image_key(named, images) or "", named) if named else load_proxy_image(cluster)
    with ExitStack() as cleanup:
        stages = []
        # Servers outside the namespace would be shared by drills that ran side by side.
        for _ in range(1 if file.egress else parallel or (1 if keep else file.side_by_side or _parallel())):
            opened = cluster.namespace(
                f"drill-{subject.name.removeprefix('drill-')}", labels=_POD_SECURITY, keep=keep
            )
            stages.append(Stage(subject, cleanup.enter_context(opened), stop, images))
            cleanup.callback(stages[-1].close, keep)
            if keep:
                progress.say(
                    f"Kept: {shlex.join([*cluster.kubectl_command, '-n', stages[-1].namespace.name])}"
                )
        cleanup.callback(stop.set)
        progress.step("set-up", "starting the servers")
        side_by_side([partial(stage.deploy, proxy_image, allow_unfenced) for stage in stages])
        progress.done("set-up")
        progress.say(stages[0].egress_note)
        yield Drills(subject, stages, progress)


def _parallel() -> int:
    """A stage keeps two thirds of a core busy, and its servers may need a gigabyte or two."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(_MOST_STAGES, cores * 3 // 2, memory // (3 * 2**30)))


@contextmanager
def open_drills(
    path: str | Path,
    cluster: Cluster,
    *,
    parallel: int | None = None,
    keep: bool = False,
    allow_unfenced: bool = False,
) -> Iterator[Drills]:
    """Read a drill file, start its servers in new namespaces of `cluster`, and run the job undisturbed."""
    with open_subject(Subject(str(path)), cluster, Progress(None), parallel, keep, allow_unfenced) as drills:
        yield drills
