"""The folders in which Terraform is run, and the variables of each of their environments."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.repository import Repository
from cronproof.inputs.terraform.modules import SUFFIXES, Configuration, Given, Module
from cronproof.inputs.terraform.syntax import Block

_LOCAL_SOURCE = re.compile(r'^\s*source\s*=\s*"(?:\$\{get_terragrunt_dir\(\)\}/)?(\.\.?/[^"$\0]*)"', re.M)
_OF_INTEREST = re.compile(r'(?i)cron[-_]?job|^\s*resource\s+"?(?:\w+_manifest|helm_release)\b', re.M)


class Root(NamedTuple):
    folder: str
    environment: str = ""
    variable_files: Sequence[str] = ()  # the later ones win

    def module(self, repository: Repository, parsed: dict[str, Block]) -> Module:
        configuration = Configuration(repository, self.folder, parsed)
        given: Given = {}
        for file in self.variable_files:
            holder = Module(configuration, [file], {})
            attributes = configuration.body(file).attributes
            if file.endswith(".tfvars"):
                given = {**given, **{name: partial(holder.value, each) for name, each in attributes.items()}}
            elif "inputs" in attributes and isinstance(inputs := holder.value(attributes["inputs"]), dict):
                given = {**given, **{name: partial(inputs.get, name) for name in inputs}}
        return Module.at(configuration, self.folder, given)


def roots_among(files: Sequence[str], repository: Repository) -> Iterator[Root]:
    """The modules that no other calls, and that may deploy a CronJob. No file is parsed for this."""
    calls, of_interest = defaultdict[str, set[str]](set), set()
    real = sorted({f"{os.path.realpath(Path(file).parent)}/{Path(file).name}" for file in files})
    for file in (each for each in real if each.endswith(SUFFIXES)):
        calls[folder := str(Path(file).parent)].update(_local_sources(file))
        of_interest |= {folder} if _OF_INTEREST.search(text_of(file).text) else set()
    while more := {folder for folder, called in calls.items() if called & of_interest} - of_interest:
        of_interest |= more
    settings = defaultdict(list)
    for file in (each for each in real if each.endswith((".tfvars", "/terragrunt.hcl"))):
        nearest = (str(each) for each in Path(file).parents if str(each) in calls)
        settings[next(iter(_local_sources(file)), None) or next(nearest, "")].append(file)
    called = {each for folder in calls for each in calls[folder] - {folder}}
    for folder in sorted(of_interest):
        always = [file for file in settings[folder] if _is_always_read(file, folder)]
        always.sort(key=lambda file: (file.endswith(".auto.tfvars"), file.endswith(".tfvars")))
        others = [file for file in settings[folder] if file not in always]
        if folder in called:
            others = [file for file in others if file.endswith(".hcl")]
        elif not others:
            yield Root(folder, "", always)
        for file in others:
            is_plain = Path(file).stem in ("terraform", "terragrunt")
            name = repository.name_of(str(Path(file).parent)) if is_plain else Path(file).stem
            yield Root(folder, name, [file, *always] if file.endswith(".hcl") else [*always, file])


def _local_sources(file: str) -> list[str]:
    return [os.path.realpath(Path(file).parent / each) for each in _LOCAL_SOURCE.findall(text_of(file).text)]


def _is_always_read(file: str, folder: str) -> bool:
    is_automatic = file.endswith((".auto.tfvars", "/terraform.tfvars", "/terragrunt.hcl"))
    return is_automatic and str(Path(file).parent) == folder
