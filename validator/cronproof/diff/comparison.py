"""Each CronJob's change, with its effects."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from cronproof.diff.dependencies import compare_dependencies
from cronproof.diff.edits import edits_between, is_retimed
from cronproof.diff.forecast import Rollout, first_runs
from cronproof.diff.matching import match
from cronproof.diff.model import Change, Comparison, Effect, Omission, Side, Version
from cronproof.diff.unseen import unseen_changes
from cronproof.diff.windows import risky_windows
from cronproof.model.cronjob import RELEASE_ANNOTATION
from cronproof.schedule.zones import load_zone
from cronproof.secrets import redact
from cronproof.simulate.status import status_of
from cronproof.support.words import count, duration, listing

_DELETION = "deletes its history, and kills its Job if one is running"
_RETIMED = "its timing changes, and a placeholder hides what that does; compare the filled-in files"


def compare(old: Side, new: Side, at: int | None, now: int) -> Comparison:
    matches, deployed = match(old, new), _as_deployed(new, old)
    hidden_in_old, hidden_in_new = old.hidden_from(new), new.hidden_from(old)
    omissions = [*(each for each in old.omissions if each.is_changed), *new.omissions]
    edited = {each.definition for each in chain(matches.added, matches.removed, *matches.renamed)}
    kept = []
    for before, after in matches.kept:
        kept.append(change := _edited(before, after, at, now))
        if change.edits:
            edited.add(after.definition)
        if not (before.is_timed and after.is_timed) and is_retimed(before, after):
            omissions.append(Omission(after.subject.source, _RETIMED))
        edits, effects = compare_dependencies(before, after, old, deployed, hidden_in_new)
        change.edits += edits
        change.effects += effects
    changes = [change for change in kept if change.edits or change.effects]
    unchanged = len(kept) - len(changes)
    for before, after in matches.renamed:
        changes += [_removed(before, after.origin), _renamed(before, after, at, now)]
    is_all_helm = {version.origin for version in new.versions} == {"helm"}
    removed = [each for each in matches.removed if not (is_all_helm and _is_foreign_to_helm(each))]
    for versions, hidden in ((removed, hidden_in_new), (matches.added, hidden_in_old)):
        for version in versions:
            if version.place in hidden or version.definition in hidden:
                message = f"{version.subject.name} may be in what could not be read on the other side"
                omissions.append(Omission(version.subject.source, message))
            elif versions is removed:
                changes.append(_removed(version, version.origin))
            else:
                changes.append(_added(version, now if at is None else at))
    omissions += unseen_changes(old, new, edited)
    changes.sort(key=lambda change: (not change.is_hazard, change.target, change.name))
    shown = [each._replace(message=redact(each.message)) for each in dict.fromkeys(omissions)]
    return Comparison(at, now, changes, unchanged, shown)


def _as_deployed(new: Side, old: Side) -> Side:
    """Less the objects that are only left lying in files."""
    dropped = new.leftovers(old)
    suppliers = {
        need: [each for each in found if each.unit not in dropped] for need, found in new.suppliers.items()
    }
    return replace(new, suppliers=suppliers)


def _change(version: Version) -> Change:
    subject = version.subject
    return Change(subject.name, version.target, subject.source, load_zone(subject.zone))


def _added(version: Version, at: int) -> Change:
    change = _change(version)
    if not version.is_timed:
        change.effects.append(Effect("added", None, "It is created. A placeholder hides when it runs."))
        return change
    change.forecast = first_runs(version.subject, at)
    first = change.forecast.after[0].slot if change.forecast.after else None
    message = "It is created, and waits for its next slot." if first else "It is created, and starts no run."
    change.effects.append(Effect("added", first, message))
    return change


def _is_foreign_to_helm(version: Version) -> bool:
    return version.origin == "cluster" and RELEASE_ANNOTATION not in version.subject.job.annotations


def _removed(version: Version, origin: str) -> Change:
    if origin == "helm" and _is_foreign_to_helm(version):
        message = f"Helm did not make it, and leaves it running. If you delete it, that {_DELETION}."
    elif origin == "helm" and version.origin in ("helm", "cluster"):
        message = f"Helm deletes the CronJob, which {_DELETION}."
    elif version.definition.endswith(".tf"):
        message = f"Terraform deletes the CronJob, which {_DELETION}."
    else:
        message = (
            f"Helm, or any deployment that prunes, deletes the CronJob, which {_DELETION}. "
            "A plain kubectl apply leaves it running."
        )
    status = status_of(version.raw)
    running = status.running[-1] if status and status.running else None
    change = _change(version)
    change.effects.append(Effect("removed", running, message + (" One is running now." if running else "")))
    return change


def _renamed(old: Version, new: Version, at: int | None, now: int) -> Change:
    change = _edited(old, new, at, now, recreates=True)
    verb = "has moved from" if old.subject.job.name == new.subject.job.name else "seems to take the place of"
    message = (
        f"It {verb} {old.subject.name}. To Kubernetes they are two CronJobs: "
        "if the old one stays, both run in every slot, and no concurrency policy keeps them apart."
    )
    change.effects[:0] = [*_added(new, now if at is None else at).effects, Effect("renamed", None, message)]
    return change


def _edited(old: Version, new: Version, at: int | None, now: int, *, recreates: bool = False) -> Change:
    change = _change(new)
    change.edits = edits_between(old, new)
    if not ((change.edits or recreates) and old.is_timed and new.is_timed):
        return change
    # A status in a file is taken to be from the moment in question.
    seen = now if old.origin == "cluster" or at is None else at
    rollout = Rollout(old, new, seen, recreates=recreates)
    change.forecast = rollout.at(now if at is None else at)
    change.effects += [each for each in change.forecast.effects if at is not None or not each.is_hazard]
    if at is None and rollout.old_spec != rollout.new_spec:
        change.windows, change.looked_until = risky_windows(rollout, now)
        firsts = {effect.kind: effect for window in change.windows[::-1] for effect in window.effects}
        change.effects += sorted(firsts.values(), key=lambda effect: effect.slot or 0)
    change.effects += [*_deadline_effects(old, new), *(() if recreates else _merge_effects(old, new))]
    change.notes += _notes(old, new, rollout)
    if change.is_always_risky(now) and any(effect.kind == "runs-at-once" for effect in change.effects):
        change.notes.append("A past slot does not start once a short startingDeadlineSeconds has passed.")
    return change


def _limit(version: Version) -> int | None:
    job = version.subject.job
    return min((each for each in (job.deadline, job.pod_deadline) if each is not None), default=None)


def _tightened(old: Version, new: Version) -> int | None:
    before, after = _limit(old), _limit(new)
    return after if after is not None and (before is None or after < before) else None


def _deadline_effects(old: Version, new: Version) -> Iterator[Effect]:
    limit = _tightened(old, new)
    if limit is not None and (longer := [took for took in old.durations if took >= limit]):
        message = (
            f"The new deadline of {duration(limit)} would have stopped {len(longer)} of the last "
            f"{count(len(old.durations), 'successful run')}. The longest took {duration(max(longer))}."
        )
        yield Effect("deadline-exceeded", None, message)


def _merge_effects(old: Version, new: Version) -> Iterator[Effect]:
    """Helm removes only what it wrote itself, and Kubernetes merges containers by name."""
    if not (_is_foreign_to_helm(old) and new.origin == "helm"):
        return
    names = {container.name for container in new.subject.job.containers}
    strays = [container.name for container in old.subject.job.containers if container.name not in names]
    if strays:
        message = (
            f"When Helm takes it over, it keeps the container {listing(strays)} beside the chart's, "
            "so the work can run twice in one Pod. Give the containers the same names "
            "(containerName, in cronproof's chart)."
        )
        yield Effect("containers-merged", None, message)


def _notes(old: Version, new: Version, rollout: Rollout) -> Iterator[str]:
    before, after = rollout.old_spec.starting_deadline, rollout.new_spec.starting_deadline
    if rollout.status is None and before and (after is None or after > before):
        yield (
            "With the longer starting deadline, its latest slot starts at once if it was missed. "
            "Only the live status shows that: use --cluster."
        )
    if rollout.status is None and old.subject.schedule.startswith("@every"):
        yield "@every counts from the last run, which only --cluster shows. The worst case is assumed."
    if _tightened(old, new) is not None and not old.durations:
        yield "The shorter run deadline was not checked, because no successful Job is in view."
    if old.subject.zone_is_assumed != new.subject.zone_is_assumed:
        yield "Without timeZone, the controller manager's own zone applies. UTC is assumed."
    if rollout.old_spec.suspended and not rollout.new_spec.suspended:
        yield "Of the slots that it missed while suspended, Kubernetes starts the latest at most."
