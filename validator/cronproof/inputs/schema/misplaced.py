"""Where an unknown field was meant to go."""

from collections import deque
from functools import lru_cache
from typing import Any

from cronproof.inputs.schema.definitions import Definitions
from cronproof.inputs.schema.releases import NEWEST_MINOR, is_newer_than_known
from cronproof.model.cronjob import JOB, POD
from cronproof.model.problems import Edit, Fix, Problem
from cronproof.support.keypaths import KeyPath, path_text, value_at
from cronproof.support.words import closest, quoted

# The mappings worth looking into, beyond those that hold the unknown field.
_WAYS_DOWN = ["metadata", "spec", "jobTemplate", "template", "containers", "securityContext", "resources"]
_WAYS_DOWN += ["valueFrom", "capabilities"]
_POD_RESOURCES = (*POD, "resources")  # valid, but hardly ever what was meant
_JOB_SELECTOR = (*JOB, "selector")  # the cluster refuses that too


def unknown_field_problem(
    manifest: dict[str, Any], path: KeyPath, schema: Definitions
) -> tuple[Problem, KeyPath | None]:
    """The problem, and the path that was probably meant."""
    key = str(path[-1])
    message = f"unknown field {quoted(key)} in `{path_text(path[:-1]) or 'the CronJob'}`"
    effect = "kubectl refuses it, and other tools drop it silently"
    meant = _meant(path, schema)
    if key == "namespace" and path[: len(POD)] == POD and not (meant and meant[-1] == "namespaces"):
        hint = f"{effect}; remove it, and put what the job needs in the CronJob's own namespace"
        return Problem(path, f"{message}; a Pod and all that it names share one namespace", hint), None
    if is_newer_than_known(schema.kube_minor):
        message += f"; it may be new, since cronproof knows Kubernetes only up to 1.{NEWEST_MINOR}"
        return Problem(
            path, f"{message}, or you may have meant `{path_text(meant)}`" if meant else message
        ), None
    if meant is None:
        return Problem(path, f"{message}; {effect}"), None
    fix = Fix(Edit("move", path, meant))
    if meant[:-1] == path[:-1]:
        message += f"; did you mean `{meant[-1]}`?"
        hint = f"{effect}; write:\n  {meant[-1]}: ..."
        slip = (
            f"{key} for {meant[-1]}",
            f"`{path_text(path[len(POD) :] if path[: len(POD)] == POD else path)}`",
        )
    else:
        message += f"; it belongs at `{path_text(meant)}`"
        hint = f"{effect}; move it:\n{_nested(meant)}"
        slip = f"from {path[:-1]} to {meant[:-1]}", f"`{key}`"
    enters_one_of_many = (
        "containers" in meant and meant[:7] != path[:7] and value_at(manifest, (*meant[:6], 1))
    )
    is_free = value_at(manifest, meant) is None and not enters_one_of_many
    return Problem(path, message, hint, fix if is_free else None, part_of=slip), meant


@lru_cache(maxsize=1024)
def _meant(path: KeyPath, schema: Definitions) -> KeyPath | None:
    here, key = path[:-1], str(path[-1])
    wanted = key.lower().replace("_", "").replace("-", "")
    waiting, seen = deque([here]), {here, _POD_RESOURCES}
    while waiting:  # nearest first
        place = waiting.popleft()
        fields = schema.at(place).get("properties", {})
        for field in fields:
            if field.lower() == wanted and (*place, field) not in (_POD_RESOURCES, _JOB_SELECTOR, here):
                return (*place, field)
        neighbours = [place[:-2] if place and isinstance(place[-1], int) else place[:-1]]
        neighbours += [
            (*place, way, 0) if way == "containers" else (*place, way) for way in _WAYS_DOWN if way in fields
        ]
        waiting.extend(neighbour for neighbour in neighbours if neighbour not in seen)
        seen.update(neighbours)
        longer = [field for field in fields if field.lower().endswith(wanted)] if place == here else []
        if len(longer) == 1 and wanted:  # such as `name` for `claimName`
            return (*here, longer[0])
        if (
            place == here
            and (near := closest(key, fields))
            and near.lower().rstrip("s") == wanted.rstrip("s")
        ):
            return (*here, near)
    near = closest(key, schema.at(here).get("properties", {}))
    return (*here, near) if near else None


def _nested(path: KeyPath) -> str:
    lines, dash = [], ""
    for depth, key in enumerate(path, 1):
        if isinstance(key, str):
            lines.append(f"{'  ' * depth}"[: 2 * depth - len(dash)] + f"{dash}{key}:")
        dash = "- " if isinstance(key, int) else ""
    return "\n".join(lines) + " ..."
