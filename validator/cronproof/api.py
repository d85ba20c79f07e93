"""`cronproof.lint`."""

import os
import time
from collections.abc import Iterable

from cronproof.linting.findings import Report
from cronproof.support.errors import CronproofError

AnyPath = str | os.PathLike[str]


def lint(
    paths: AnyPath | Iterable[AnyPath],
    *,
    profile: str | None = None,
    values: Iterable[AnyPath] = (),
    kube_version: str | None = None,
    config: AnyPath | None = None,
) -> Report:
    """What `cronproof lint` does, in this process. Raises CronproofError where the command gives no report.

    A CronJob that went unchecked is an error in the report, and is counted in `summary.unchecked`.
    """
    # Imported here, so that a program which only wants Schedule does not pay for the rules.
    from cronproof.inputs import load_input
    from cronproof.inputs.config import find_config, load_config
    from cronproof.inputs.options import HelmOptions
    from cronproof.linting.config import check_config
    from cronproof.linting.policy import PROFILES
    from cronproof.linting.run import lint_units, with_parts_joined
    from cronproof.linting.settings import Policies, Settings

    if profile not in (None, *PROFILES):
        raise CronproofError(f"unknown profile {profile!r}; there are {', '.join(PROFILES)}")
    names = _names(paths)
    chosen = (
        find_config(names, check_config) if config is None else load_config(os.fspath(config), check_config)
    )
    helm = HelmOptions(_names(values), kube_version=kube_version)
    units, census = load_input(names, chosen.load_options()._replace(helm=helm, switches_on=True))
    report = lint_units(
        units, Policies(Settings(chosen, int(time.time()), profile, kube_version)), census=census
    )
    return with_parts_joined(report)


def _names(paths: AnyPath | Iterable[AnyPath]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
