"""An ignore matches no finding.

Left in place, it would hide the fault if that came back. Ignores of rules that are off are not judged.
"""

from collections.abc import Sequence

from cronproof.linting.ignores import Ignore
from cronproof.linting.policy import Policy
from cronproof.model.problems import Harm

HARM = Harm.MISTAKE
HELP = "remove the annotation or comment"


def check_unmatched(ignore: Ignore, lines: Sequence[int], policy: Policy) -> str | None:
    """`lines` are those of the CronJob's findings of that rule, which the ignore does not cover."""
    if ignore.rule not in policy.severities:
        return None
    advice = (
        f"; to cover the finding on line {lines[0]}, a comment goes on or above that line" if lines else ""
    )
    return f"nothing here breaks `{ignore.rule}`{advice}"
