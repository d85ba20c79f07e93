"""`lint --fix` and `lint --diff`."""

import codecs
import sys
from collections.abc import Sequence

from cronproof.editing.files import save_together
from cronproof.inputs.source import Unit, sources_of
from cronproof.linting.fixing.diff import masked_diff
from cronproof.linting.fixing.plan import FixPlan
from cronproof.linting.settings import Policies
from cronproof.secrets import redact
from cronproof.support.terminal import printable
from cronproof.support.words import count, first_few


def fix_units(
    units: Sequence[Unit],
    policies: Policies,
    *,
    unsafe: bool,
    preview: bool,
    sees_all: bool,
    fetches: bool = False,
) -> bool:
    """Whether anything was, or would be, changed. What is left alone is said on standard error."""
    plan = FixPlan(units, policies, unsafe=unsafe, sees_all=sees_all, writes=not preview)
    plan.prove(policies.settings.config.load_options()._replace(fetches=fetches))
    fileless = (
        each.target_name for each in sources_of(units) if each.kind != "file" and each.may_hold_cronjob
    )
    if names := [name for name in dict.fromkeys(fileless) if name not in plan.bases.targets]:
        advice = (
            "change a chart's values or templates, or name a folder that holds a base with all its overlays"
        )
        _say(f"{first_few(names)}: left alone: rendered or piped input has no file to edit; {advice}")
    by_cause: dict[str, list[str]] = {}
    for where, reason in plan.left_alone:
        cause = reason.partition(": ")[0]  # what follows is about this one job
        by_cause.setdefault(cause, []).append(f"{where}: left alone: {reason}")
    for first, *others in by_cause.values():
        _say(f"{first} (and in {count(len(others), 'more place')})" if others else first)
    for fixed in plan.fixed if preview else ():
        mark = "\ufeff" * fixed.file.encoded("").startswith(codecs.BOM_UTF8)
        sys.stdout.write(masked_diff(fixed.file.path, mark + fixed.file.text, mark + fixed.text))
    if not preview:
        save_together({fixed.file: fixed.text for fixed in plan.fixed})
    if plan.lacking_zone:
        files = count(plan.lacking_zone, "file")
        _say(f"A timeZone is missing in {files}. It is never guessed: pass --zone NAME.")
    findings = count(sum(fixed.applied for fixed in plan.fixed), "finding")
    _say(f"{'Would fix' if preview else 'Fixed'} {findings} in {count(len(plan.fixed), 'file')}.")
    return bool(plan.fixed)


def _say(message: str) -> None:
    print(printable(redact(message)), file=sys.stderr)
