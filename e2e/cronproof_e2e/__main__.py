"""Look after local clusters: install what they need, and keep one up between test runs."""

import argparse
import shlex
import sys

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import kind
from cronproof_e2e.clusters.local import host
from cronproof_e2e.clusters.local.cluster import LocalCluster
from cronproof_e2e.clusters.local.state import State, all_states, clear_abandoned
from cronproof_e2e.images import busybox_image


def setup(_: argparse.Namespace) -> None:
    """Install the Debian packages that a local cluster lacks, or without root unpack them."""
    print(host.install_packages(), file=sys.stderr)


def up(args: argparse.Namespace) -> None:
    """Start a local cluster that stays up, and print the variables that select it."""
    if State.named(args.name).is_live:
        cluster = LocalCluster(args.name)
        cluster.wait_until_ready()
    else:
        cluster = LocalCluster.start(args.name, owner=0)
    print(f"export CRONPROOF_E2E_REUSE={args.name} KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}")


def busybox(args: argparse.Namespace) -> None:
    """Load BusyBox into a running local cluster, which cannot pull, and print the image's reference."""
    if not State.named(args.name).is_live:
        raise CronproofError(f"no local cluster {args.name!r} is running")
    print(LocalCluster(args.name).load_image(busybox_image()).reference)


def down(args: argparse.Namespace) -> None:
    """Stop a cluster, and clear what killed runs left."""
    if args.name in kind.names():
        kind.KindCluster(args.name).stop()
    elif State.named(args.name).is_live:
        LocalCluster(args.name).stop()
    else:
        clear_abandoned()
        print(f"No local cluster {args.name!r} is running.", file=sys.stderr)


def show(_: argparse.Namespace) -> None:
    """Print the name and kubeconfig of each running local cluster."""
    for state in all_states():
        if state.is_live:
            print(f"{state.folder.name}\t{state.kubeconfig}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m cronproof_e2e", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, action in {"setup": setup, "up": up, "busybox": busybox, "down": down, "list": show}.items():
        command = commands.add_parser(name, help=action.__doc__, description=action.__doc__)
        command.set_defaults(action=action)
        if action in (up, busybox, down):
            command.add_argument("name", nargs="?", default="dev", help="the cluster's name (default: dev)")
    args = parser.parse_args()
    try:
        args.action(args)
    except CronproofError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
