"""Render targets side by side, and then the targets that their output declares, to any depth."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.targets import application_sets, argo, flux, helm_releases
from cronproof.inputs.targets.deployer import Deployer, objects_with
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import placeholder_in
from cronproof.inputs.untyped import text_at
from cronproof.support.keypaths import mapping_at

MAX_DEPTH = 20
MAX_TARGETS = 5000
MAX_REPEATS = 4  # one chart may well make the Applications of several levels


class DeployerKind(NamedTuple):
    group: str
    kind: str
    target_of: Callable[[Deployer], Target | None]  # None for an object that is only a patch
    fields: set[str]  # of its `spec`: these show what was meant, where the group or the kind is wrong


DEPLOYERS = (
    DeployerKind("argoproj.io", "Application", argo.target_of, {"destination"}),
    DeployerKind("argoproj.io", "ApplicationSet", application_sets.target_of, {"generators", "template"}),
    DeployerKind("kustomize.toolkit.fluxcd.io", "Kustomization", flux.target_of, {"sourceRef"}),
    DeployerKind("helm.toolkit.fluxcd.io", "HelmRelease", helm_releases.target_of, set()),
)
_MAY_DEPLOY = re.compile(
    "|".join(rf"""kind["']?\s*:\s*["']?{each.kind}|{re.escape(each.group)}/v""" for each in DEPLOYERS)
)


class Expansion:
    def __init__(self, renderer: Renderer, *, follows: bool = True) -> None:
        self.renderer, self._follows = renderer, follows and renderer.options.discovers
        self.count = 0

    def expand(self, roots: Sequence[Target]) -> None:
        """Depth first, so that a loop shows before it has fanned out."""
        # One more than the cores, since each thread also spends time outside its program.
        threads, waiting = min(os.cpu_count() or 1, 8) + 1, list(reversed(roots))
        running: set[Future[list[Target]]] = set()
        with ThreadPoolExecutor(threads) as pool:
            try:
                while running or waiting:
                    while waiting and len(running) <= threads:
                        running.add(pool.submit(self._render, waiting.pop()))
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    waiting += (child for each in done for child in reversed(each.result()))
            except BaseException:
                self.renderer.stop()
                pool.shutdown(cancel_futures=True)
                raise

    def _render(self, target: Target) -> list[Target]:
        if any(each.failure for each in target.lineage()):
            return []
        self.count += 1
        try:
            if sum(1 for _ in target.lineage()) > MAX_DEPTH:
                reason = f"targets nest past the limit of {MAX_DEPTH} levels"
                raise CannotRender(reason, "mend the loop", "environment")
            if self.count > MAX_TARGETS:
                reason = f"there are more than the limit of {MAX_TARGETS:,} targets"
                raise CannotRender(reason, "lint a folder at a time", "environment")
            target.render(target)
        except CannotRender as error:
            target.failure = error
        except OSError as error:
            target.failure = CannotRender(str(error), "mend the path", "environment")
        except UnicodeEncodeError:
            reason = "it names a file in letters that the locale's encoding lacks"
            target.failure = CannotRender(reason, "set PYTHONUTF8=1", "environment")
        if target.failure:
            target.outcome.sources.clear()
        if self._follows:
            target.children = self._declared_by(target)
        if target.children and len(alike := _with_same_source(target)) > MAX_REPEATS:
            reason = f"it deploys itself again under new names, past the limit of {MAX_REPEATS} times"
            alike[-1].failure = CannotRender(reason, "mend the loop of Applications", "environment")
            alike[-1].children = []
        return target.children

    def _declared_by(self, target: Target) -> list[Target]:
        """A deployer often manages itself, so one that is its own ancestor is not followed again."""
        above = {each.identity for each in target.lineage()}
        declared = (
            _target_of(each, target, self.renderer)
            for each in objects_with(target.outcome.sources, _MAY_DEPLOY)
        )
        return [child for child in declared if child and child.identity not in above]


def _target_of(sourced: SourcedObject, parent: Target, renderer: Renderer) -> Target | None:
    """One with a wrong group or kind is followed as it was meant, and is an error as well."""
    version, kind = text_at(sourced.manifest, "apiVersion"), text_at(sourced.manifest, "kind")
    group, fields = version.partition("/")[0], mapping_at(sourced.manifest, "spec").keys()
    exact = [each for each in DEPLOYERS if (each.group, each.kind) == (group, kind)]
    near = [
        each for each in DEPLOYERS if (each.group == group) != (each.kind == kind) and each.fields <= fields
    ]
    for meant in (*exact, *near):
        if target := meant.target_of(Deployer(sourced, parent, renderer, meant.kind)):
            if meant in near and not placeholder_in(f"{version} {kind}"):
                wrong, right = ("kind", meant.kind) if meant.group == group else ("apiVersion", meant.group)
                reason = f"no cluster serves `{kind}` in `{version}`, so nothing of it is deployed"
                at = sourced.locations((wrong,))[0][:2]
                target.outcome.gaps.append(
                    CannotRender(reason, f"write `{right}` in `{wrong}`", "broken", at)
                )
            return target
    return None


def _with_same_source(target: Target) -> list[Target]:
    """Itself, and the ancestors that rendered the same charts or files."""

    def source_of(each: Target) -> set[str]:
        return {chart.digest for chart, _ in each.outcome.releases} or each.outcome.inputs

    own = source_of(target)
    return [each for each in target.lineage() if own and source_of(each) == own]
