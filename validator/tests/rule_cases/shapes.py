"""The forms that a case takes. A plain mapping stands for the clean CronJob with those changes."""

from typing import NamedTuple

from lint_support import DIGEST, container


class Files(NamedTuple):
    """A folder to lint. Each file's content is text, or a list of manifests."""

    files: dict
    flags: tuple = ()


class Live(NamedTuple):
    """The clean CronJob with these changes, in a cluster that gave these answers."""

    changes: dict
    lookups: list


def schedule(text, zone="Etc/UTC", **spec):
    brief = {"job": {"activeDeadlineSeconds": 50}, "pod": {"terminationGracePeriodSeconds": 10}}
    return {"spec": {"schedule": text, "timeZone": zone, **spec}, **brief}


def env(name, value):
    return {"container": {"env": [{"name": name, "value": value}]}}


def script(text, **more):
    return {"container": {"command": ["bash", "-c", text]}, **more}


def volume(**source):
    return {"pod": {"volumes": [{"name": "data", **source}]}}


def resources(requests, limits):
    return {"container": {"resources": {"requests": requests, "limits": limits}}}


def failure_rule(**rule):
    return {"job": {"podFailurePolicy": {"rules": [{"action": "FailJob", **rule}]}}}


def indexed(**job):
    return {"job": {"completionMode": "Indexed", "completions": 4, **job}}


def pod_security(**fields):
    base = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    return {
        "pod": {
            "securityContext": {key: value for key, value in (base | fields).items() if value is not None}
        }
    }


def beside(**fields):
    return {"pod": {"containers": [container("report"), container("second", **fields)]}}


REPLACE = {"concurrencyPolicy": "Replace"}
PROXY = f"gcr.io/cloud-sql-connectors/cloud-sql-proxy@{DIGEST}"
PROBE = {"exec": {"command": ["true"]}}
UNLIMITED = resources({"cpu": 1}, {"memory": "1Gi"})


def config(**settings):
    return {".cronproof.yaml": [{"version": 1, **settings}]}
