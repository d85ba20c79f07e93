"""A PodDisruptionBudget selects the job's Pods.

With `maxUnavailable` or a percentage, the budget needs the scale of each Pod's owner. A Job has none, so the
budget cannot be computed, and it blocks every drain. With a whole number in `minAvailable`, the job's Pod
counts as one of the application's, so a drain can take a real one too many. That needs a drain during a
run, so it is reported under `strict` only. A budget of that form that selects only the job is left alone.
"""

from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import (
    described,
    label_keys,
    labels_of_pods,
    selector_key,
    selects,
    workloads_matching,
)
from cronproof.model.cronjob import POD_METADATA, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import mapping_at

HARM = Harm.MISTAKE
HELP = (
    "narrow the budget's selector, or give the job's Pods labels of their own:\n"
    "  labels:\n    app.kubernetes.io/component: cron"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for budget in context.unit.look_up(_by_selector, *label_keys(job.pod_labels)):
        spec = mapping_at(budget.manifest, "spec")
        if not selects(spec.get("selector"), labels_of_pods(job)):
            continue
        needs_scale = spec.get("maxUnavailable") is not None or str(spec.get("minAvailable")).endswith("%")
        if needs_scale:
            effect = "a Job has no scale, so the budget cannot be computed and blocks drains"
        elif spec.get("minAvailable") and workloads_matching(spec["selector"], context.unit):
            effect = "they count as available replicas of the application"
        else:
            continue
        message = f"{described(budget)} selects the job's Pods; {effect}"
        yield Problem(
            (*POD_METADATA, "labels"),
            message,
            shown="always" if needs_scale else "strict",
            part_of=("labels", described(budget)),
            mended_in="a selector",
        )


def _by_selector(unit: UnitView) -> Iterator[tuple[Hashable, Member]]:
    for budget in unit.objects("PodDisruptionBudget"):
        yield selector_key(mapping_at(budget.manifest, "spec", "selector")), budget
