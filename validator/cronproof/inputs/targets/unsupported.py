"""Helmfile, Jsonnet and Terraform, which cronproof does not run. What may hold a CronJob is reported."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.location import Location
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target

# A tool, the names of its files, and what in one shows that it may make a CronJob.
_TOOLS = (
    ("Terraform", r"\.tf$", r'^\s*resource\s+"?kubernetes_cron_job|^[^#\n]*\bkind"?\s*[=:]\s*"?CronJob'),
    ("Jsonnet", r"^(?!(?:.*/)?vendor/).*sonnet$", r"(?i)cron_?job"),
    ("Helmfile", r"helmfile", r"^(?:releases|helmfiles|bases)\s*:"),
)
_REMEDY = "render it into a file, and name that under `targets` in .cronproof.yaml"


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    for file in file_index.others:
        tool, mark = next(((tool, mark) for tool, name, mark in _TOOLS if re.search(name, file)), ("", ""))
        if (
            tool
            and Path(file).is_file()
            and (match := re.search(mark, text := text_of(file).text, re.MULTILINE))
        ):
            path = os.path.realpath(file)
            declared = Location(file, text.count("\n", 0, match.end()) + 1)
            yield Target(
                repository.name_of(path), "other", declared, repository, partial(_refuse, tool), subject=path
            )


def _refuse(tool: str, target: Target) -> None:
    target.outcome.inputs.add(target.subject)
    target.outcome.manifests.add(target.subject)  # it is not a manifest, and often not YAML
    raise CannotRender(f"cronproof does not run {tool}", _REMEDY)
