"""Render targets side by side, and then the targets that their output declares, to any depth."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.targets import application_sets, argo, flux, helm_releases
from cronproof.inputs.targets.deployer import Deployer, objects_of_kind
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import text_at

MAX_DEPTH = 20
MAX_TARGETS = 5000
MAX_REPEATS = 4  # one chart may well make the Applications of several levels

# By API group and kind. Each gives None for an object that is only a patch.
DEPLOYERS: dict[tuple[str, str], Callable[[Deployer], Target | None]] = {
    ("argoproj.io", "Application"): argo.target_of,
    ("argoproj.io", "ApplicationSet"): application_sets.target_of,
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): flux.target_of,
    ("helm.toolkit.fluxcd.io", "HelmRelease"): helm_releases.target_of,
}
_KINDS = "|".join(re.escape(kind) for _, kind in DEPLOYERS)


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
        children = []
        for sourced in objects_of_kind(target.outcome.sources, _KINDS):
            group = text_at(sourced.manifest, "apiVersion").partition("/")[0]
            target_of = DEPLOYERS.get((group, sourced.manifest["kind"]))
            child = target_of(Deployer(sourced, target, self.renderer)) if target_of else None
            if child and child.identity not in above:
                children.append(child)
        return children


def _with_same_source(target: Target) -> list[Target]:
    """Itself, and the ancestors that rendered the same charts or files."""

    def source_of(each: Target) -> set[str]:
        return {chart.digest for chart, _ in each.outcome.releases} or each.outcome.inputs

    own = source_of(target)
    return [each for each in target.lineage() if own and source_of(each) == own]
