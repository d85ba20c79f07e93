"""The rule catalogue.

A rule is a module, named after it, in the folder of its subject:

- The docstring's first line is its summary, and the rest is its reason.
- `HARM` says what the fault does, from which each profile takes the severity. Without it the rule is a note.
- `HELP` shows what to write.
- `check(job, context)` yields the problems of one CronJob.

A rule without `check` is reported by the stage that meets its fault, such as the parser or the baseline.
"""

import importlib
import os
from functools import cache, cached_property
from types import ModuleType
from typing import TYPE_CHECKING

from cronproof.model.problems import Harm

if TYPE_CHECKING:
    from cronproof.linting.context import Check

SUBJECTS = (
    *("validation", "schedule", "lifecycle", "containers", "commands", "neighbours"),
    *("values", "manifest", "hardening", "team", "notes"),
)
HARMS = tuple(Harm)


class Rule:
    """Its module is imported on first use, so a run pays only for the subjects that it meets."""

    def __init__(self, name: str, subject: str) -> None:
        self.name, self.subject = name, subject

    @cached_property
    def _module(self) -> ModuleType:
        return importlib.import_module(f"{__name__}.{self.subject}.{self.name.replace('-', '_')}")

    @property
    def check(self) -> "Check | None":
        return getattr(self._module, "check", None)

    @property
    def summary(self) -> str:
        return str(self._module.__doc__).partition("\n")[0]

    @property
    def reason(self) -> str:
        return str(self._module.__doc__).partition("\n")[2].strip()

    @cached_property
    def help(self) -> str:
        return str(self._module.HELP)

    @cached_property
    def harm(self) -> Harm:
        return getattr(self._module, "HARM", Harm.NOTE)


@cache
def catalogue() -> dict[str, Rule]:
    return {
        (name := file[:-3].replace("_", "-")): Rule(name, subject)
        for subject in SUBJECTS
        for file in sorted(os.listdir(f"{__path__[0]}/{subject}"))  # noqa: PTH208
        if file.endswith(".py") and not file.startswith("_")
    }
