"""An ignore has no reason, or names a rule or container that does not exist.

It has no effect, so the finding that it was meant for is still reported.
"""

from collections.abc import Collection

from cronproof.linting.ignores import Ignore
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm
from cronproof.support.words import did_you_mean, quoted

HARM = Harm.MISTAKE
HELP = (
    "name the rule and say why:\n  annotations:\n"
    "    ignore.cronproof/read-only-root: the tool writes beside its binary"
)


def check_ignore(ignore: Ignore, rule_names: Collection[str], job: CronJob) -> str | None:
    containers = [container.name for container in job.containers]
    if not ignore.rule:
        return "the ignore names no rule; write `# cronproof: ignore[RULE] REASON`"
    if ignore.rule not in rule_names:
        return f"there is no rule {quoted(ignore.rule)}{did_you_mean(ignore.rule, rule_names)}"
    if ignore.container is not None and ignore.container not in containers:
        return f"there is no container {quoted(ignore.container)}{did_you_mean(ignore.container, containers)}"
    if not ignore.has_reason:
        return f"the ignore of `{ignore.rule}` gives no reason, so it has no effect"
    return None
