"""The CronJob is a patch, so only the fields that it has were checked.

A file counts as a patch if a kustomization in the repository applies it, or if it has a `$patch` directive.
So does an incomplete base whose overlay could not be rendered, and a CronJob with no image and no
`restartPolicy` that Argo CD or Flux is told to merge on the server. Any other incomplete CronJob gets errors.
"""

from cronproof.inputs.objects import SourcedObject
from cronproof.model.problems import Problem, Problems

HELP = "lint the kustomization that applies it:\n  cronproof lint OVERLAY_FOLDER"

_INCOMPLETE = ("missing-field", "restart-policy")
# These judge one field by itself, so they hold for a patch too.
_RULES_FOR_PATCHES = ("unknown-field", "field-type", "invalid-schedule", "invalid-time-zone", "plain-secret")


def is_patch(sourced: SourcedObject, problems: Problems) -> bool:
    is_incomplete = sourced.source.is_partial and any(rule in _INCOMPLETE for rule, _ in problems)
    return is_incomplete or sourced.is_patch()


def in_place_of(problems: Problems) -> Problems:
    kept = [
        (rule, each)
        for rule, each in problems
        if rule in _RULES_FOR_PATCHES and str(each.path[-1])[:1] != "$"
    ]
    message = "this CronJob is a patch, not a whole object, so only its own fields were checked"
    return [*kept, ("kustomize-patch", Problem(("kind",), message))]
