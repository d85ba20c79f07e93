"""A chart that Terraform or Helmfile installs, with values of which some may not be known."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cronproof.inputs.rendering.chart import Chart, load_chart, remote_chart
from cronproof.inputs.rendering.helm import render_release
from cronproof.inputs.rendering.release import Release, values_ask_for_cronjob, values_of
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.unknowns import UNKNOWN
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, as_json, has_mark


class Installed(NamedTuple):
    renderer: Renderer
    chart: Callable[[Target], Chart]  # raises CannotRender
    release: Release
    values: Sequence[Data]
    stand_ins: Sequence[str] = ()  # the names of whole files of values that are not known
    problems: Sequence[CannotRender] = ()  # they count only if the chart may hold a CronJob

    def render(self, target: Target) -> None:
        outcome, texts = target.outcome, list(map(as_json, self.values))
        release = self.release._replace(values=[stood_in(text).encode() for text in texts])
        if self.stand_ins or STAND_IN in str((release.values, release.settings)):
            release = release._replace(is_guess=True, is_incomplete=bool(self.stand_ins))
        try:
            chart = self.chart(target)
        except CannotRender as error:
            # As a gap, it does not answer for the other CronJobs of the file that declares it.
            is_asked = values_ask_for_cronjob(values_of(Chart(), release))
            kind = "unchecked" if is_asked and error.kind != "environment" else error.kind
            outcome.gaps.append(CannotRender(str(error), error.remedy, kind))
            return
        outcome.inputs.update(chart.folders)
        if self.problems and (chart.marked or any(map(has_mark, release.values))):
            raise self.problems[0]
        outcome.stand_ins += self.stand_ins
        outcome.lacks_values = bool(self.stand_ins)
        render_release(self.renderer, chart, release, target.declared, outcome)


def stood_in(text: str) -> str:
    return UNKNOWN.sub(STAND_IN, text)


def chart_for(
    renderer: Renderer, repository: Repository, local: str, url: str, name: str, version: str, target: Target
) -> Chart:
    """As in helm, a path that exists wins over a repository. Raises CannotRender."""
    if STAND_IN in stood_in(url + name):
        raise CannotRender("its chart is named by an expression that cannot be worked out", OWN_RENDER)
    is_chart = os.path.isfile(local) or os.path.isfile(f"{local}/Chart.yaml")  # noqa: PTH113
    if is_chart or re.match(r"\.\.?/", url or name):
        target.outcome.inputs.add(path := repository.resolve(local, "."))
        if not is_chart:
            raise CannotRender(f"there is no chart at {repository.shown(path)}", OWN_RENDER)
        return load_chart(renderer, repository, path)
    return remote_chart(
        renderer, url or name, name if url else "", "" if STAND_IN in stood_in(version) else version
    )
