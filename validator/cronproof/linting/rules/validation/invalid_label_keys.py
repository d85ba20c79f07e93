"""A key in `matchLabelKeys` is also in the selector beside it, or in `mismatchLabelKeys`.

For each of these keys that a Pod has as a label, the API server adds a requirement to the selector. If the
selector already has that key, the CronJob and its Jobs are accepted and every Pod is refused.
"""

from collections import Counter
from collections.abc import Iterator

from cronproof.inputs.schema.releases import is_on
from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, JOB_LABELS, POD, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = """name each key in one place:
  labelSelector:
    matchLabels: {app: report}
  matchLabelKeys: [job-name]"""

_INDEX_LABEL = "batch.kubernetes.io/job-completion-index"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if "affinity" not in job.pod and "topologySpreadConstraints" not in job.pod:
        return
    labels = {
        *job.pod_labels,
        *JOB_LABELS,
        *([_INDEX_LABEL] if job.job.get("completionMode") == "Indexed" else []),
    }
    for path, term in _affinity_terms(job.pod.get("affinity", EMPTY)):
        yield from _problems(term, path, labels)
    is_merged = is_on("MatchLabelKeysInPodTopologySpreadSelectorMerge", context.policy.kube_minor)
    for index, constraint in enumerate(job.pod.get("topologySpreadConstraints", ())):
        yield from _problems(
            constraint, (*POD, "topologySpreadConstraints", index), labels if is_merged else None
        )


def _affinity_terms(affinity: Mapping) -> Iterator[tuple[KeyPath, Mapping]]:
    for kind in ("podAffinity", "podAntiAffinity"):
        for strength, terms in affinity.get(kind, EMPTY).items():
            for index, term in enumerate(terms):
                path = (*POD, "affinity", kind, strength, index)
                is_weighted = "podAffinityTerm" in term
                yield ((*path, "podAffinityTerm"), term["podAffinityTerm"]) if is_weighted else (path, term)


def _problems(term: Mapping, path: KeyPath, labels: set[str] | None) -> Iterator[Problem]:
    """`labels` is None where the server adds nothing, and refuses any key that the selector has."""
    selector, keys = term.get("labelSelector", EMPTY), term.get("matchLabelKeys", ())
    uses = Counter(
        [
            *selector.get("matchLabels", ()),
            *(each.get("key") for each in selector.get("matchExpressions", ())),
        ]
    )
    for index, key in enumerate(keys):
        place = (*path, "matchLabelKeys", index)
        if key in term.get("mismatchLabelKeys", ()):
            yield Problem(place, f"{quoted(key)} is also in `mismatchLabelKeys`; the cluster refuses it")
        elif uses[key] > (labels is not None):
            yield Problem(place, f"{quoted(key)} is also in the `labelSelector`; the cluster refuses it")
        elif labels and key in labels and (uses[key] or key in keys[:index]):
            yield Problem(
                place,
                f"the Pod's label {quoted(key)} would be in the `labelSelector` twice; "
                "the CronJob is accepted, but no Pod is ever created",
            )
