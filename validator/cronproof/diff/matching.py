"""Which CronJob of the old side became which of the new."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from cronproof.diff.model import Side, Version


class Matches(NamedTuple):
    kept: list[tuple[Version, Version]]
    renamed: list[tuple[Version, Version]]
    removed: list[Version]
    added: list[Version]


def match(old: Side, new: Side) -> Matches:
    # A file that is dropped from a kustomization is still found, but nothing deploys it. So too in reverse.
    dropped, waiting = new.leftovers(old), old.leftovers(new)
    taken_up = {each.definition for each in new.versions if each.unit in old.files}
    olds = {
        number: each
        for number, each in enumerate(old.versions)
        if not (each.unit in waiting and each.definition in taken_up)
    }
    news = {number: each for number, each in enumerate(new.versions) if each.unit not in dropped}

    def pair(
        key: Callable[[Version], Hashable], fits: Callable[[Version, Version], bool] = lambda *_: True
    ) -> list[tuple[Version, Version]]:
        by_key = defaultdict(list)
        for index, version in olds.items():
            by_key[key(version)].append(index)
        pairs = []
        for index, version in list(news.items()):
            candidates = by_key[key(version)]
            if (found := next((each for each in candidates if fits(olds[each], version)), None)) is not None:
                candidates.remove(found)
                pairs.append((olds.pop(found), news.pop(index)))
        return pairs

    def has_moved(before: Version, after: Version) -> bool:
        """Not between two targets that both sides have, which may be two clusters."""
        namespaces = {before.subject.job.namespace, after.subject.job.namespace}
        if before.origin != after.origin:  # one tool may be told the namespace that another has in a file
            namespaces -= {""}
        is_one = (
            before.place == after.place or before.place not in new.places or after.place not in old.places
        )
        return len(namespaces) < 2 and is_one

    def is_in_new_namespace(before: Version, after: Version) -> bool:
        return before.place not in new.places and after.place not in old.places

    kept = pair(lambda each: (each.place, each.target.rpartition("/")[2], each.subject.name))
    kept += pair(lambda each: (each.place, each.subject.name))
    kept += pair(lambda each: each.subject.job.name, has_moved)
    renamed = pair(lambda each: (each.place, each.subject.job.name))  # to another namespace
    renamed += pair(lambda each: (each.place, each.subject.schedule, _work(each, images=True)))
    renamed += pair(lambda each: (each.place, _work(each, images=False)), lambda a, _: _has_command(a))
    renamed += pair(lambda each: (each.definition, each.subject.job.name), is_in_new_namespace)
    gone = {each.definition for each in olds.values()}
    added = [each for each in new.versions if each.unit in dropped and each.definition not in gone]
    return Matches(kept, renamed, list(olds.values()), [*news.values(), *added])


def _work(version: Version, *, images: bool) -> str:
    keys = ("command", "args", "image") if images else ("command", "args")
    return repr([[container.spec.get(key) for key in keys] for container in version.subject.job.containers])


def _has_command(version: Version) -> bool:
    return any(each.spec.keys() & {"command", "args"} for each in version.subject.job.containers)
