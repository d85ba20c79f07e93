"""The targets that `.cronproof.yaml` names."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cronproof.inputs.options import HelmOptions
from cronproof.inputs.origins.files import real_path
from cronproof.inputs.origins.location import Location
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender, Repository, is_within
from cronproof.inputs.source import Source
from cronproof.inputs.targets.charts import chart_target
from cronproof.inputs.targets.overlays import overlay_target
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import bytes_of


def named_for(folders: Sequence[str], renderer: Renderer, repository: Repository) -> Iterator[Target]:
    """Those that have a path in one of the folders."""
    for entry in renderer.options.targets:
        home = Path(entry.file).parent.resolve()
        settings = entry.settings
        path = real_path(home / (settings.get("chart") or settings.get("kustomization") or settings["file"]))
        values, replaced = (
            [str(Path(home, name)) for name in settings.get(key, ())] for key in ("values", "replaces")
        )
        own = map(real_path, (path, home, *values, *replaced))
        if not any(is_within(each, folder) for each in own for folder in folders):
            continue
        if "chart" in settings:
            helm = HelmOptions(
                values, settings.get("set", ()), settings.get("namespace"), settings.get("release")
            )
            environment = Path(values[-1]).stem.removeprefix("values-") if values else ""
            target = chart_target(renderer, repository, path, helm, environment)
        elif "kustomization" in settings:
            target = overlay_target(renderer, repository, path)
        else:
            target = Target(repository.name_of(path), "file", Location(""), repository, partial(_read, path))
        target.name, target.declared = settings.get("name", target.name), Location(entry.file, entry.line)
        target.replaces = list(map(os.path.realpath, replaced))
        target.outcome.inputs.update(target.replaces)
        target.outcome.manifests.update(target.replaces)
        yield target


def _read(path: str, target: Target) -> None:
    shown = target.repository.shown(target.repository.resolve(path, "."))
    target.outcome.inputs.add(path)
    if not Path(path).is_file() or not (size := len(bytes_of(path, shown).strip())):
        raise CannotRender(f"{shown} is missing or empty", "render it before you run cronproof")
    target.outcome.sources.append(Source(shown, "file", size=size, named=True, literal=("{{",)))
    target.outcome.manifests.add(path)
