"""From the command line to the two sides."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from itertools import filterfalse
from pathlib import Path

from cronproof.diff.changes import ChangedFiles, differing_files
from cronproof.diff.model import Side
from cronproof.diff.revision import checked_out, commit_of, copy_unversioned, repository_root
from cronproof.diff.sides import durations_of, saved_jobs, side_of
from cronproof.diff.unseen import add_changed_files
from cronproof.editing.proof import files_of
from cronproof.inputs import is_chart
from cronproof.inputs.flags import configured, units_from
from cronproof.inputs.origins.files import forget_files
from cronproof.inputs.repository import is_within
from cronproof.inputs.selection import changed_since, named
from cronproof.inputs.source import Unit
from cronproof.kube.connection import Connection
from cronproof.support.errors import CronproofError

_NO_VALUES: dict[str, object] = {"values": [], "set": []}


def sides_from(args: argparse.Namespace) -> tuple[Side, Side]:
    if args.cluster and args.against:
        raise CronproofError("--cluster and --against each name the old side; give one")
    if args.cluster:
        return _against_cluster(args, args.paths or ["."])
    if args.against:
        return _against_revision(args, args.paths or ["."])
    if len(args.paths) != 2 or args.paths == ["-", "-"]:
        raise CronproofError("name OLD and NEW, or name the new side and give --against REF or --cluster")
    old_path, new_path = args.paths
    tops = [os.path.realpath(path if Path(path).is_dir() else Path(path).parent) for path in args.paths]
    are_trees = all(Path(path).is_dir() for path in args.paths)
    names = differing_files(*tops) if are_trees else None
    changed = [ChangedFiles(top, names) for top in tops]
    # With one chart among the two, the values are for that one.
    has_chart = any(map(is_chart, args.paths))
    loaded = [
        _load(args, [path], own, None, **_NO_VALUES if has_chart and not is_chart(path) else {})
        for path, own in zip(args.paths, changed, strict=True)
    ]
    old, new = _chosen(args, *loaded)
    old_side = side_of(old, changed[0], _root(old_path, old), durations_of(saved_jobs(old)))
    new_side = side_of(new, changed[1], _root(new_path, new))
    for side, path, own, units in zip((old_side, new_side), args.paths, changed, loaded, strict=True):
        _account(args, side, [path], own, units)
    return old_side, new_side


def _load(
    args: argparse.Namespace,
    paths: Sequence[str],
    changed: ChangedFiles,
    is_excluded: Callable[[str], bool] | None = None,
    **flags: object,
) -> list[Unit]:
    """A changed target is rendered even if it has no CronJob, for it may have what a job needs."""
    options = configured(paths)._replace(is_needed_whole=changed.feed_test())
    options = options._replace(is_excluded=is_excluded or options.is_excluded)
    return units_from(argparse.Namespace(**vars(args) | {"target": []} | flags), paths, options)


def _account(
    args: argparse.Namespace, side: Side, paths: Sequence[str], changed: ChangedFiles, units: Sequence[Unit]
) -> None:
    """Keeps the changed files below the paths, so that each is accounted for."""
    if args.target or args.values or args.no_render:  # the user has said what to look at
        return
    folders, is_excluded = [os.path.realpath(path) for path in paths], configured(paths).is_excluded
    below = [path for path in changed.paths if any(is_within(path, folder) for folder in folders)]
    add_changed_files(side, filterfalse(is_excluded, below) if is_excluded else below, changed, units)


def _chosen(args: argparse.Namespace, old: list[Unit], new: list[Unit]) -> tuple[list[Unit], list[Unit]]:
    """A target may be on one side only."""
    chosen = {id(unit) for unit in (named(old + new, args.target) if args.target else old + new)}
    return [unit for unit in old if id(unit) in chosen], [unit for unit in new if id(unit) in chosen]


def _root(path: str, units: Sequence[Unit]) -> str:
    if len(units) == 1 and (is_chart(path) or not Path(path).is_dir()):
        return units[0].name
    # Targets are named from the repository's root, so their names start with the end of the path.
    parts = () if Path(path, ".git").exists() else Path(path).resolve().parts
    endings = ("/".join(parts[index:]) for index in range(len(parts)))
    return next(
        (end for end in endings if any(re.match(f"{re.escape(end)}([/:]|$)", u.name) for u in units)), ""
    )


def _against_cluster(args: argparse.Namespace, paths: Sequence[str]) -> tuple[Side, Side]:
    from cronproof.diff.live import sides_with_cluster

    connection = Connection(args.kubeconfig, args.context)
    namespace = args.namespace or (connection.default_namespace if any(map(is_chart, paths)) else None)
    changed = ChangedFiles(str(Path.cwd()))
    units = _load(args, paths, changed, cluster=False, context=None, kubeconfig=None, namespace=namespace)
    return sides_with_cluster(connection, side_of(_chosen(args, [], units)[1], changed), args.namespace)


def _against_revision(args: argparse.Namespace, paths: Sequence[str]) -> tuple[Side, Side]:
    if "-" in paths:
        raise CronproofError("--against cannot know what standard input was at that revision")
    places, values = ([Path(path).resolve() for path in group] for group in (paths, args.values))
    first = (*values, *places)[0]
    root = repository_root(next(each for each in (first, *first.parents) if each.is_dir()))
    # A chart from elsewhere can still be given this repository's values.
    if outside := [
        each for each in places if not (each.is_relative_to(root) or (values and is_chart(str(each))))
    ]:
        raise CronproofError(f"{outside[0]} is outside the repository {root}")
    present = [path for path in paths if Path(path).exists()]
    commit = commit_of(root, args.against)
    changed = ChangedFiles(
        str(root), {os.path.relpath(path, root) for path in changed_since(commit, str(root))}
    )
    found = _load(args, present, changed) if present else []
    read = sorted({os.path.realpath(path) for unit in found for path in files_of(unit)})
    is_excluded = configured(present).is_excluded
    with checked_out(root, commit):
        copy_unversioned(read, changed, Path.cwd())
        earlier = changed._replace(top=str(Path.cwd()))
        names, files = ([_name_in(root, each) for each in group] for group in (places, values))
        for name, place in zip(names, places, strict=True):
            if not (Path(name).exists() or place.exists()):
                raise CronproofError(f"cannot open {name}: it is neither here nor in {args.against}")
        names, files = ([name for name in group if Path(name).exists()] for group in (names, files))
        flags = {"values": files} if any(map(is_chart, names)) else _NO_VALUES
        is_new_release = bool(values) and not files

        def is_excluded_now(path: str) -> bool:
            """A CronJob does not come or go because the configuration begins or ceases to look at it."""
            return bool(is_excluded and path not in names and is_excluded(str(root / os.path.relpath(path))))

        had = _load(args, names, earlier, is_excluded_now, **flags) if names and not is_new_release else []
        old, new = _chosen(args, had, found)
        old_side = side_of(old, earlier)  # while its files are there
        _account(args, old_side, names, earlier, had)
    forget_files()  # the same relative names now mean the working tree's files
    new_side = side_of(new, changed)
    _account(args, new_side, present, changed, found)
    said = {(each.target, each.message) for each in new_side.omissions}
    old_side.omissions = [
        each._replace(source=f"{args.against}:{each.source}")
        for each in old_side.omissions
        if (each.target, each.message) not in said
    ]
    return old_side, new_side


def _name_in(root: Path, path: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
