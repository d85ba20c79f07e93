"""Render targets side by side, and then the targets that their output declares, to any depth."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.targets import application_sets, argo, flux, helm_releases
from cronproof.inputs.targets.deployer import Deployer, objects_of_kind
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import text_at

MAX_DEPTH = 20
MAX_TARGETS = 5000

# By API group and kind. Each gives None for an object that is only a patch.
DEPLOYERS: dict[tuple[str, str], Callable[[Deployer], Target | None]] = {
    ("argoproj.io", "Application"): argo.target_of,
    ("argoproj.io", "ApplicationSet"): application_sets.target_of,
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): flux.target_of,
    ("helm.toolkit.fluxcd.io", "HelmRelease"): helm_releases.target_of,
}
_KINDS = "|".join(re.escape(kind) for _, kind in DEPLOYERS)


class Expansion:
    def __init__(self, renderer: Renderer) -> None:
        self.renderer = renderer
        self.count = 0

    def expand(self, roots: Sequence[Target]) -> None:
        # One more than the cores, since each thread also spends time outside its program.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8) + 1) as pool:
            try:
                running = {pool.submit(self._render, root) for root in roots}
                while running:
                    done, running = wait(running, return_when=FIRST_COMPLETED)
                    running |= {pool.submit(self._render, child) for each in done for child in each.result()}
            except BaseException:
                self.renderer.stop()
                pool.shutdown(cancel_futures=True)
                raise

    def _render(self, target: Target) -> list[Target]:
        self.count += 1
        try:
            if sum(1 for _ in target.lineage()) > MAX_DEPTH:
                raise CannotRender(f"targets nest past the limit of {MAX_DEPTH} levels", "mend the loop")
            if self.count > MAX_TARGETS:
                raise CannotRender(
                    f"there are more than the limit of {MAX_TARGETS:,} targets", "lint a folder at a time"
                )
            target.render(target)
        except (CannotRender, OSError) as error:
            target.failure = (
                error if isinstance(error, CannotRender) else CannotRender(str(error), "mend the path")
            )
            target.outcome.sources.clear()
        if self.renderer.options.discovers:
            target.children = self._declared_by(target)
        return target.children

    def _declared_by(self, target: Target) -> list[Target]:
        """A deployer often manages itself, so one that is its own ancestor is not followed again."""
        above = {each.identity for each in target.lineage()}
        children = []
        for placed in objects_of_kind(target.outcome.sources, _KINDS):
            group = text_at(placed.manifest, "apiVersion").partition("/")[0]
            target_of = DEPLOYERS.get((group, placed.manifest["kind"]))
            if (
                target_of
                and (child := target_of(Deployer(placed, target, self.renderer)))
                and child.identity not in above
            ):
                children.append(child)
        return children
