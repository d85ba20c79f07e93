"""How to load input."""

import shutil
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple


class HelmOptions(NamedTuple):
    values: Sequence[str] = ()
    settings: Sequence[str] = ()  # KEY=VALUE
    namespace: str | None = None
    release: str | None = None
    kube_version: str | None = None


NO_HELM_OPTIONS = HelmOptions()


class ConfiguredTarget(NamedTuple):
    """An entry of `targets` in the configuration."""

    settings: dict[str, Any]
    file: str
    line: int


class LoadOptions(NamedTuple):
    helm: HelmOptions = NO_HELM_OPTIONS
    is_excluded: Callable[[str], bool] | None = None
    find_program: Callable[[str], str | None] = shutil.which  # helm, kustomize or kubectl
    discovers: bool = False  # render what a folder deploys; otherwise a folder is only its files
    fetches: bool = False
    targets: Sequence[ConfiguredTarget] = ()
    root: str | None = None  # the top of the repository, where the configuration says that it is
    switches_on: bool = False  # also render each CronJob of a chart that no values switch on
    # Given a target's inputs, whether to render it even if it can hold no CronJob.
    is_needed_whole: Callable[[Collection[str]], bool] = lambda inputs: False


DEFAULT_OPTIONS = LoadOptions()
