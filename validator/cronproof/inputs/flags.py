"""The flags of every command that takes charts."""

import argparse

from cronproof.inputs.source import HelmOptions


def add_helm_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("charts")
    group.add_argument("-f", "--values", action="append", default=[], metavar="FILE", help="a values file")
    group.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a value, as for helm")
    group.add_argument("--release", metavar="NAME", help="the release name to render with (default: release)")
    group.add_argument("-n", "--namespace", metavar="NAME", help="the namespace to render for")


def helm_options(args: argparse.Namespace) -> HelmOptions:
    return HelmOptions(
        args.values, args.set, args.namespace, args.release, getattr(args, "kube_version", None)
    )
