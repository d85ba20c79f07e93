"""`cronproof rules`."""

import argparse
import json
import sys

from cronproof.linting.policy import PROFILES, harm_severities
from cronproof.linting.rules import Rule, catalogue
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint, table
from cronproof.support.words import did_you_mean


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to describe")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="how to print it")


def run(args: argparse.Namespace) -> int:
    if args.name is not None and args.name not in catalogue():
        raise CronproofError(f"there is no rule {args.name!r}{did_you_mean(args.name, catalogue())}")
    rules = [catalogue()[args.name]] if args.name else list(catalogue().values())
    paint = Paint(sys.stdout)
    if args.format == "json":
        print(json.dumps({"rules": [_as_json(rule) for rule in rules]}, indent=2))
    elif args.name:
        rule = rules[0]
        levels = ", ".join(f"{profile}: {severity}" for profile, severity in _severities(rule).items())
        print(f"{paint(rule.name, 'bold')}: {rule.summary}\n\n{rule.reason}\n\nhelp: {rule.help}\n\n{levels}")
    else:
        head = [paint(title.upper(), "bold") for title in ("rule", *PROFILES, "summary")]
        print(table([head, *([rule.name, *_severities(rule).values(), rule.summary] for rule in rules)]))
    return 0


def _severities(rule: Rule) -> dict[str, str]:
    return {profile: harm_severities(profile)[rule.harm] for profile in PROFILES}


def _as_json(rule: Rule) -> dict[str, object]:
    return {
        "name": rule.name,
        "summary": rule.summary,
        "reason": rule.reason,
        "help": rule.help,
        "severities": _severities(rule),
    }
