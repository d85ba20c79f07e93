"""The `cronproof` command. A subcommand's module is imported only when it is called."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Mapping, Sequence

from cronproof.errors import CronproofError
from cronproof.terminal import printable

COMMANDS = {
    "lint": ("cronproof.commands.lint", "check CronJobs in files, charts, kustomizations or a cluster"),
    "rules": ("cronproof.commands.rules", "list the rules, or describe one"),
    "explain": ("cronproof.commands.explain", "say what a schedule means and when it runs"),
    "simulate": ("cronproof.commands.simulate", "play the CronJob and Job controllers over a window"),
    "drill": ("cronproof_e2e.drill.command", "break a CronJob on purpose and show whether it survives"),
    "status": ("cronproof_alerts.command", "show which CronJobs are overdue, and why"),
    "trigger": ("cronproof.commands.trigger", "run a CronJob by hand, safely and on the record"),
    "completion": ("cronproof.commands.completion", "print a shell completion script"),
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to import

        print(f"cronproof {version('cronproof')}")
        parser.exit()


def command_parser(name: str) -> argparse.ArgumentParser:
    module_name, summary = COMMANDS[name]
    module = importlib.import_module(module_name)
    parser = argparse.ArgumentParser(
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
    parser = argparse.ArgumentParser(
        prog="cronproof",
        description="Check, understand, break and watch Kubernetes CronJobs.",
        epilog="Exit codes: 0 passed, 1 findings or a failed drill, 2 could not do the job.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, (_, summary) in COMMANDS.items():
        parents = [filled_in[name]] if name in filled_in else []
        commands.add_parser(name, help=summary, parents=parents, add_help=False)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if not words or words[0] not in COMMANDS:
            top_parser({}).parse_args(words or ["--help"])
            return 2
        args = command_parser(words[0]).parse_intermixed_args(words[1:])
        code: int = args.run(args)
        sys.stdout.flush()
    except CronproofError as error:
        lines = "\n".join(printable(line) for line in str(error).split("\n"))
        print(f"cronproof: {lines}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Keeps the interpreter's last flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return code
