"""The flags with which a command names its input."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from cronproof.inputs import Input, load_input
from cronproof.inputs.config import Config, find_config
from cronproof.inputs.options import HelmOptions, LoadOptions
from cronproof.inputs.selection import named, require_rendered
from cronproof.inputs.source import Unit
from cronproof.kube.connection import Connection, add_connection_flags
from cronproof.support.errors import CronproofError


def add_input_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("targets").add_argument
    add("--target", action="append", default=[], metavar="GLOB", help="only the targets whose name matches")
    add("--fetch", action="store_true", help="download remote charts, dependencies and bases into the cache")
    add(
        "--require-rendered",
        action="store_true",
        help="exit 2 even for a remote chart that shows no sign of a CronJob",
    )
    add(
        "--no-render", action="store_true", help="read a folder's files one by one, and find no targets in it"
    )
    add = parser.add_argument_group("charts").add_argument
    add("-f", "--values", action="append", default=[], metavar="FILE", help="a values file")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a value, as for helm")
    add("--release", metavar="NAME", help="the release name to render with (default: release)")
    add("-n", "--namespace", metavar="NAME", help="the namespace to render for")
    live = parser.add_argument_group("live CronJobs")
    live.add_argument("--cluster", action="store_true", help="read every namespace, or that of -n; read-only")
    add_connection_flags(live)


def units_from(
    args: argparse.Namespace, paths: Sequence[str], options: LoadOptions | None = None
) -> list[Unit]:
    units = input_from(args, paths, options or configured(paths)).units
    if args.require_rendered:
        require_rendered([unit.name for unit in units if unit.gaps])
    return units


def input_from(args: argparse.Namespace, paths: Sequence[str], options: LoadOptions) -> Input:
    loaded = _loaded(args, paths, options)
    return Input(named(loaded.units, args.target)) if args.target else loaded


def configured(paths: Sequence[str]) -> LoadOptions:
    """The configuration says what a folder holds. It never hides a path that was named."""
    if not any(Path(path).is_dir() for path in paths):
        return Config({}).load_options()
    options, own = find_config(paths).load_options(), set(map(os.path.normpath, paths))
    is_excluded = options.is_excluded
    return options._replace(is_excluded=is_excluded and (lambda path: path not in own and is_excluded(path)))


def _loaded(args: argparse.Namespace, paths: Sequence[str], options: LoadOptions) -> Input:
    if not args.cluster:
        if args.context or args.kubeconfig:
            raise CronproofError("--context and --kubeconfig need --cluster")
        version = getattr(args, "kube_version", None)
        helm = HelmOptions(args.values, args.set, args.namespace, args.release, version)
        return load_input(
            paths, options._replace(helm=helm, discovers=not args.no_render, fetches=args.fetch)
        )
    if paths or args.values or args.set:
        raise CronproofError("--cluster takes no paths or values")
    from cronproof.inputs.cluster import cluster_unit

    connection = Connection(args.kubeconfig, args.context)
    return Input([cluster_unit(connection, args.namespace)])
