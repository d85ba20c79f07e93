"""How a run can end. The chart's podFailurePolicy fails the Job at once on 65 and 78, not on the rest."""

import os


class JobError(Exception):
    exit_code = 1


class BadDataError(JobError):
    exit_code = 65


class TransientError(JobError):
    exit_code = 75


class ConfigError(JobError):
    exit_code = 78


class StoppedError(JobError):
    """SIGTERM came before the work was done. Exit 0 would make Kubernetes record a success."""

    exit_code = 143


def setting(name: str) -> str:
    if not (value := os.environ.get(name, "").strip()):
        raise ConfigError(f"{name} is not set")
    return value


def number(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    if not text.isdecimal() or not 1 <= int(text) <= 1_000_000:
        raise ConfigError(f"{name} must be a whole number from 1 to 1000000, not {text!r}")
    return int(text)
