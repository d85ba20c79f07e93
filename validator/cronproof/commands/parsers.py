"""The argument parsers of the command and of each subcommand."""

import argparse
import importlib
from collections.abc import Mapping
from typing import Any

from cronproof.commands import COMMANDS


class _Parser(argparse.ArgumentParser):
    def _print_message(self, message: str, file: Any = None) -> None:
        """argparse hides a failure to write."""
        print(message, end="", file=file, flush=True)


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print(f"cronproof {version('cronproof')}", flush=True)
        parser.exit()


def command_parser(name: str) -> argparse.ArgumentParser:
    module_name, summary = COMMANDS[name]
    module = importlib.import_module(module_name)
    parser = _Parser(
        prog=f"cronproof {name}",
        description=summary[0].upper() + summary[1:] + ".",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation would break when a flag is added
    )
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def top_parser(filled_in: Mapping[str, argparse.ArgumentParser]) -> argparse.ArgumentParser:
    """Only the commands in `filled_in` get their arguments."""
    parser: argparse.ArgumentParser = _Parser(
        prog="cronproof",
        description="Check, understand, break and watch Kubernetes CronJobs.",
        epilog="Exit codes: 0 passed, 1 findings or a failed drill, 2 could not do the job.",
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in COMMANDS.items():
        parents = [filled_in[name]] if name in filled_in else []
        commands.add_parser(name, help=summary, parents=parents, add_help=False)
    return parser
