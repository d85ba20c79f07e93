"""A HorizontalPodAutoscaler counts the job's Pods as the application's.

It finds Pods by the selector of the Deployment that it scales, whoever owns them. While the job runs, its CPU
and memory scale the application. An autoscaler that uses only external or object metrics, or whose two limits
are equal, is left alone.
"""

from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, label_keys, labels_of_pods, selector_key, selects
from cronproof.model.cronjob import POD_METADATA, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import mapping_at, mappings_at
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = "give the job's Pods labels of their own:\n  labels:\n    app.kubernetes.io/name: my-app-cron"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for autoscaler, workload in context.unit.look_up(_by_selector, *label_keys(job.pod_labels)):
        if selects(mapping_at(workload.manifest, "spec", "selector"), labels_of_pods(job)):
            yield Problem(
                (*POD_METADATA, "labels"),
                f"the selector of the {workload.kind} {quoted(workload.name)} matches the job's Pods, "
                f"so {described(autoscaler)} scales it by their load too",
                part_of=("labels", described(autoscaler)),
                mended_in="a selector",
            )


def _by_selector(unit: UnitView) -> Iterator[tuple[Hashable, tuple[Member, Member]]]:
    """Each autoscaler that reads Pods' metrics, with what it scales."""
    for autoscaler in unit.objects("HorizontalPodAutoscaler"):
        target = mapping_at(autoscaler.manifest, "spec", "scaleTargetRef")
        workload = unit.named(str(target.get("kind")), str(target.get("name")), autoscaler)
        kinds = [metric.get("type") for metric in mappings_at(autoscaler.manifest, "spec", "metrics")]
        reads_pods = not kinds or any(kind not in ("External", "Object") for kind in kinds)
        limits = mapping_at(autoscaler.manifest, "spec")
        can_scale = limits.get("minReplicas", 1) != limits.get("maxReplicas")
        if (
            workload
            and reads_pods
            and can_scale
            and (selector := mapping_at(workload.manifest, "spec", "selector"))
        ):
            yield selector_key(selector), (autoscaler, workload)
