"""The values set something for the job, and no template of the chart reads it.

Helm passes over a key that it has no use for, so the job runs without the setting. The rule looks at the keys
beside the job's schedule, and at the usual settings of a Pod at the top of the values. A chart that calls
templates which are not in the repository is left alone.
"""

import re
from collections.abc import Iterator

from cronproof.inputs.origins.files import for_this_run, text_of
from cronproof.inputs.origins.helm import HelmOrigin
from cronproof.inputs.origins.location import Location
from cronproof.inputs.untyped import as_text, text_at
from cronproof.linting.written_values import WrittenValue, values_in
from cronproof.model.cronjob import Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import closest

HARM = Harm.MISTAKE
HELP = "read it in the CronJob's template, or remove it:\n  timeZone: {{ .Values.timeZone }}"

_READ_OTHERWISE = r"templates/|(?:^|/)(?:values\.yaml|Chart\.yaml|README\.md)$"
_OF_A_JOB = """
activeDeadlineSeconds affinity automountServiceAccountToken backoffLimit concurrencyPolicy
containerSecurityContext env envFrom extraEnv failedJobsHistoryLimit imagePullSecrets nodeSelector
podAnnotations podLabels podSecurityContext priorityClassName resources restartPolicy securityContext
startingDeadlineSeconds successfulJobsHistoryLimit suspend timeZone timezone
tolerations ttlSecondsAfterFinished
"""


def check_values(manifest: Mapping, origin: HelmOrigin) -> Iterator[tuple[Problem, Location]]:
    if origin.template not in origin.paths or (read := _keys_read(tuple(origin.paths.items()))) is None:
        return
    values = [each for span in origin.spans({}, 1) for each in values_in(span)]
    schedule, usual = text_at(manifest, "spec", "schedule"), _OF_A_JOB.split()
    owners = {each.keys[:-1] for each in values if each.text == schedule}
    owners = {keys for keys in owners if keys and _may_own(keys, manifest, read)}
    # Values may be templates too, or be used through an anchor.
    read |= {key for each in values if "{{" in each.text for key in re.findall(r"\.(\w+)", each.text)}
    present, seen = set(_pairs(manifest)), set()
    tops = {*usual, *(keys[0] for keys in owners)}
    for value in [each for each in values if each.keys and each.keys[0] in tops]:
        depth = next((len(keys) for keys in owners if value.keys[: len(keys)] == keys), 0)
        key = value.keys[depth] if depth < len(value.keys) else ""
        is_for_the_job = depth or (key in usual and not origin.template.startswith("charts/"))
        if not is_for_the_job or key in read or not key.isidentifier() or value.keys[: depth + 1] in seen:
            continue
        if value.is_set and not value.is_shared and not _has_arrived(value, key in usual, present):
            seen.add(value.keys[: depth + 1])
            meant = closest(key, read)
            path = ".".join(filter(None, value.keys[: depth + 1]))
            message = f"no template reads `{path}`, so it has no effect on the job"
            yield (
                Problem(
                    (),
                    message + (f"; did you mean `{meant}`?" if meant else ""),
                    # Without a pull secret that it needs, a job does not fail in silence.
                    shown="always" if key in usual and key != "imagePullSecrets" else "strict",
                ),
                value.location_of(depth),
            )


@for_this_run
def _keys_read(paths: tuple[tuple[str, str], ...]) -> frozenset[str] | None:
    """Every word that could be a key. None if a template is missing, or all values are passed on."""
    text = "\n".join(text_of(file).text for name, file in paths if "templates/" in name)
    if ".Files" in text and re.search(r"\btpl\b", text):  # any other file may then be a template
        others = (text_of(file).text for name, file in paths if not re.search(_READ_OTHERWISE, name))
        text += "\n".join(each for each in others if "{{" in each)
    called = set(re.findall(r'\b(?:include|template)\s+"([^"]+)"', text))
    if not called <= set(re.findall(r'\bdefine\s+"([^"]+)"', text)) or re.search(
        r"to\w+ \$?\.Values[ )]", text
    ):
        return None
    return frozenset(re.findall(r'[."`](\w+)', text))


def _may_own(keys: tuple[str, ...], manifest: Mapping, read: frozenset[str]) -> bool:
    """A template names the mapping, or the job is named after it. A list's items cannot be told apart."""
    letters = re.sub(r"[\W_]", "", text_at(manifest, "metadata", "name"))
    is_named = keys[-1] in read or re.sub(r"[\W_]", "", keys[-1]).lower() in letters
    return all(keys) and keys[-1] != "spec" and is_named


def _pairs(node: object, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        yield from (pair for name, child in node.items() for pair in _pairs(child, str(name)))
    elif isinstance(node, list):
        yield from (pair for child in node for pair in _pairs(child, key))
    else:
        yield key, as_text(node)


def _has_arrived(value: WrittenValue, is_usual: bool, present: set[tuple[str, str]]) -> bool:
    """A template may pass on a whole mapping, or spell out the same setting."""
    if (next(filter(None, reversed(value.keys))), value.text) in present:
        return True
    return (not is_usual or len(value.text) > 5) and any(value.text == text for _, text in present)
