"""From the command line to the jobs: crontabs, or whatever the loader takes."""

import argparse
from contextlib import suppress
from pathlib import Path

from cronproof.adopt.importing.conversion import NO_IMAGE
from cronproof.adopt.importing.crontab import Crontab, looks_like_a_crontab
from cronproof.adopt.importing.gathering import Gathered, gather, is_chosen
from cronproof.inputs.flags import units_from
from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.source import Unit
from cronproof.inputs.subjects import LeftOut, check_flags
from cronproof.registry.reference import parse_reference
from cronproof.support.errors import CronproofError


def jobs_from(args: argparse.Namespace) -> Gathered:
    if not (args.paths or args.cluster):
        raise CronproofError("name manifests or a crontab, or give --cluster -n NAMESPACE")
    check_flags(None, args.zone)
    image = str(parse_reference(args.image)) if args.image else NO_IMAGE
    units = units_from(args, args.paths)
    form = None if args.crontab is None else args.crontab == "system"
    crontabs = {
        unit.name: Crontab(unit.sources[0].file, text, form, args.zone)
        for unit in units
        if (text := _crontab_in(unit, is_declared=form is not None))
    }
    if not crontabs:
        gathered = gather(units, args.namespace, args.only)
        if (args.image or args.zone or args.crontab) and (gathered.originals or not gathered.left_out):
            raise CronproofError("--image, --zone and --crontab are for crontab files, and none was named")
        return gathered
    if len(crontabs) < len(units) or any(Path(path).is_dir() for path in args.paths):
        raise CronproofError("import crontabs apart from manifests and folders")
    gathered, names = Gathered(namespace=args.namespace or ""), set[str]()
    for crontab in crontabs.values():
        for entry in crontab.jobs(image, names):
            if isinstance(entry, LeftOut) or is_chosen(entry.job.name, args.only):
                gathered.add(entry)
    return gathered


def _crontab_in(unit: Unit, *, is_declared: bool) -> str | None:
    if len(unit.sources) == 1 and ((source := unit.sources[0]).named or source.kind == "stdin"):
        with suppress(ReadError, OSError):  # the loader reports it
            # cron takes any bytes, and old crontabs have Latin-1 in their comments.
            text = source.text if source.kind == "stdin" else decode(read_bytes(source.file), "replace")
            if text and (looks_like_a_crontab(text) or is_declared):
                return text
    return None
