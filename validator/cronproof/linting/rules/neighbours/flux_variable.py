"""Flux replaces one of the script's own variables before the script is applied.

A Kustomization with `postBuild` substitutes every `${name}` in what it applies. One that it has no value for
gets its default, if it has one. Otherwise it fails the whole Kustomization, or before Flux 2.9 becomes empty.
The rule fires for a variable that the script or the container sets itself. `$name`, `$${name}` and objects
annotated `kustomize.toolkit.fluxcd.io/substitute: disabled` are not touched by Flux. It also lists a
Kustomization's unset variables where Flux's version is unknown.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import data_of
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.shell import Script
from cronproof.support.keypaths import mapping_at, mappings_at
from cronproof.support.words import listing

HARM = Harm.MISTAKE
HELP = (
    "write `$${name}` or `$name`, or annotate the object:\n  kustomize.toolkit.fluxcd.io/substitute: disabled"
)

_KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io"
_IN_EVERY_CONTAINER = r"HOME|HOSTNAME|PATH|KUBERNETES_SERVICE_\w+"
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    is_rendered = not context.unit.own.line
    supplied = None if is_rendered else _supplied(context.unit)
    if supplied is None and not context.unit.unset_variables:
        return
    names, is_whole = supplied or (set(), False)
    for launch in context.launches:
        for script in (each for each in launch.scripts if _is_substituted(each, launch)):
            used = dict.fromkeys(re.findall(r"\$\$|\$\{#?(\w+)", re.sub(r"(?m)^[ \t]*#.*", "", script.text)))
            # In a rendered target, an escaped `$${name}` looks the same by now.
            blanked = [
                name
                for name in used
                if name not in names and (supplied or name in context.unit.unset_variables)
            ]
            own = [name for name in blanked if _is_set_by(script, name)]
            if is_whole or not supplied:
                own += [
                    name for name in blanked if re.fullmatch(_IN_EVERY_CONTAINER, name) and name not in own
                ]
            variables = {name: each for name, each in launch.environment.variables.items() if name in blanked}
            given = [
                name
                for name, each in variables.items()
                if each.value != "" and "${" not in (each.value or "")
            ]
            if lost := own or given:
                # Settings out of view may have a variable of the same name as one of the container's.
                is_sure = own or is_whole or not supplied or variables[given[0]].secret_key
                yield Problem(
                    script.path,
                    f"Flux replaces {listing(f'`${{{name}}}`' for name in lost[:3])} in {script.name}, "
                    "so the shell never sees its value",
                    shown="always" if is_sure else "strict",
                )


def _is_set_by(script: Script, name: str) -> bool:
    """But not as in `name=${name}`, which takes Flux's value on purpose."""
    assigned = (
        rf"""(?:^|[\s;(]){name}=(?!["']?\$\{{{name}\b)|\b(?:for|read(?: -\w+)*) (?:\w+ ){{0,20}}{name}\b"""
    )
    return name.isdigit() or bool(name and re.search(assigned, script.text))


def _supplied(unit: UnitView) -> tuple[set[str], bool] | None:
    """The variables that Flux has, and whether those are all. None if it substitutes nothing."""
    for kustomization in unit.everywhere(_KUSTOMIZATION):
        spec = mapping_at(kustomization.manifest, "spec")
        names = set(map(str, mapping_at(spec, "postBuild", "substitute")))
        there = unit.in_namespace(kustomization.namespace)
        sources = [
            data_of(there, str(source.get("kind")), str(source.get("name")))
            for source in mappings_at(spec, "postBuild", "substituteFrom")
        ]
        if (names or sources) and _applies(kustomization, unit.own):
            return names.union(*filter(None, sources)), None not in sources
    return None


def _applies(kustomization: Member, job: Member) -> bool:
    path = str(mapping_at(kustomization.manifest, "spec").get("path") or "").removeprefix(".").strip("/")
    return (
        f"/{path}/" in f"/{job.file}"
        if path and kustomization.file != job.file
        else kustomization.unit == job.unit
    )


def _is_substituted(script: Script, launch: Launch) -> bool:
    metadata = launch.job.metadata
    for call in launch.calls if script.file else ():
        file = launch.file(call.file) if call.file else None
        if file and file.key == script.file and (holder := launch.unit.named("ConfigMap", file.source.name)):
            metadata = mapping_at(holder.manifest, "metadata")
    return all(mapping_at(metadata, group).get(_SWITCH) != "disabled" for group in ("annotations", "labels"))
