"""`cronproof pin`."""

import argparse
import sys
from collections import Counter

from cronproof.inputs.config import find_config
from cronproof.inputs.options import HelmOptions
from cronproof.secrets import redact
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import printable
from cronproof.support.words import count

_EPILOG = """It asks each image's registry, with Docker's logins and credential helpers.

examples:
  cronproof pin .
  cronproof pin ../charts/app -f values-prod.yaml
  cronproof pin --check ."""
_WRITTEN = {"unpinned": "pinned", "moved": "updated"}
_FOUND = {"unpinned": "has no digest; the tag is at", "moved": "has moved to"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    add = parser.add_argument
    add(
        "paths", nargs="+", metavar="PATH", help="manifests, kustomizations, chart values, or folders of them"
    )
    add("--check", action="store_true", help="write nothing; exit 1 if a tag has moved or has no digest")
    add("-f", "--values", action="append", default=[], metavar="FILE", help="values for the named chart")
    add("--fetch", action="store_true", help="download remote charts, dependencies and bases into the cache")


def run(args: argparse.Namespace) -> int:
    from cronproof.adopt.pin.pinning import pin  # needs an extra, which --help must not

    options = find_config(args.values or args.paths).load_options()
    options = options._replace(helm=HelmOptions(args.values), fetches=args.fetch)
    states: Counter[str] = Counter()
    for where, state, image, digest, obstacle in pin(args.paths, options, write=not args.check):
        if state == "current":
            states[state] += 1
        elif state in _FOUND and (args.check or not obstacle):
            states[state if args.check else _WRITTEN[state]] += 1
            said = f"{image} {_FOUND[state]}" if args.check else f"{_WRITTEN[state]} {image} to"
            print(printable(f"{where}: {said} {digest}"))
        else:
            states[verdict := "not pinned" if digest else state] += 1
            subject = f"{image} is at {digest}" if digest else image
            said = ": ".join(filter(None, (where, verdict, subject, obstacle)))
            print(printable(redact(said)), file=sys.stderr)
    if not states:
        raise CronproofError("found no CronJob's image")
    tally = ", ".join(f"{number:,} {state}" for state, number in sorted(states.items()))
    print(f"{count(states.total(), 'image')}: {tally}")
    return 2 if states["not checked"] or states["not pinned"] else int(bool(states.keys() & _FOUND.keys()))
