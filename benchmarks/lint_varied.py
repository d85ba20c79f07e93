"""Seeded CronJobs that differ in shape, style and command, as those of many teams do."""

import random
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import yaml
from lint_inputs import FAULTS, ZONES, schedule

WORDS = "billing report export sync audit index cache mail order stock ledger search image user feed quota"
# Each is given three words.
SCRIPT_LINES = (
    'echo "starting {0} for {1} at $(date -u +%FT%T)"',
    '/app/{0} --source {1} --target {2} --day "$(date -u +%F)"',
    'curl -fsS --retry 3 -X POST "https://{0}.example.com/{1}/{2}"',
    'pg_dump --host {0}-db --dbname {1} | gzip > "/tmp/{2}.sql.gz"',
    "aws s3 cp /tmp/{0}.gz s3://{1}-archive/{2}/",
    'if [ -s /tmp/{0} ]; then\n  /app/{1} --input /tmp/{0}\nelse\n  echo "no {2}"\nfi',
    'for part in {0} {1}; do\n  /app/{2} --part "$part"\ndone',
    "find /tmp/{0} -name '{1}-*.{2}' -mtime +7 -delete",
)


class _Dumper(yaml.CSafeDumper):
    """Writes a script as a block, as people do."""


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else ""),
)


def _words(rng: random.Random, count: int) -> list[str]:
    return [f"{word}{rng.randrange(100)}" for word in rng.sample(WORDS.split(), count)]


def _script(rng: random.Random, steps: int) -> str:
    lines = (rng.choice(SCRIPT_LINES).format(*_words(rng, 3)) for _ in range(steps))
    return "\n".join(("set -euo pipefail", *lines, ""))


def _command(rng: random.Random) -> dict[str, Any]:
    """One in three has an inline script, and no two scripts are the same."""
    task, *options = _words(rng, rng.randint(1, 4))
    flags = [f"--{option}={rng.randrange(500)}" for option in options]
    return rng.choice(
        (
            {},
            {"command": [f"/app/{task}", *flags]},
            {"args": [task, *flags]},
            {"command": ["python", "manage.py", task, *flags]},
            {"command": ["/bin/bash", "-c", _script(rng, rng.randint(1, 3))]},
            {"command": ["/bin/bash", "-c"], "args": [_script(rng, rng.randint(2, 12))]},
        )
    )


def _variable(rng: random.Random, name: str) -> dict[str, Any]:
    owner, key = _words(rng, 2)
    source = rng.choice(
        (
            {"value": key},
            {"value": str(rng.randrange(10_000))},
            {"value": f"https://{owner}.example.com/{key}"},
            {"valueFrom": {"secretKeyRef": {"name": owner, "key": key}}},
            {"valueFrom": {"configMapKeyRef": {"name": owner, "key": key}}},
        )
    )
    return {"name": name.upper(), **source}


def _container(rng: random.Random, name: str, sound: dict[str, Any]) -> dict[str, Any]:
    memory = f"{rng.choice((64, 128, 256, 512, 768, 1024))}Mi"
    amounts = {"cpu": f"{rng.randrange(1, 20) * 50}m", "memory": memory, "ephemeral-storage": "1Gi"}
    optional = {
        "imagePullPolicy": rng.choice(("Always", "IfNotPresent")),
        "env": [_variable(rng, word) for word in _words(rng, rng.randint(1, 12))],
        "envFrom": [{rng.choice(("secretRef", "configMapRef")): {"name": name}}],
    }
    return {
        "name": name,
        "image": f"registry.example.com/{name}:1.{rng.randrange(50)}@sha256:{rng.getrandbits(256):064x}",
        **_command(rng),
        **{key: value for key, value in optional.items() if rng.random() < 0.6},
        "resources": {"requests": amounts, "limits": dict(amounts)},
        "securityContext": deepcopy(sound["securityContext"]),
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }


def _cronjob(rng: random.Random, number: int, template: str) -> dict[str, Any]:
    cronjob: dict[str, Any] = yaml.load(template, yaml.CSafeLoader)
    spec, name = cronjob["spec"], "-".join((*_words(rng, 2), str(number)))
    job = spec["jobTemplate"]["spec"]
    pod = job["template"]["spec"]
    labels = {f"example.com/{word}": word for word in _words(rng, rng.randrange(5))} | {"app": name}
    cronjob["metadata"] = {"name": name, "namespace": f"team-{number % 200}", "labels": labels}
    spec |= {"schedule": schedule(rng), "timeZone": rng.choice(ZONES.split())}
    job["activeDeadlineSeconds"] = rng.randrange(120, 860)
    job["template"]["metadata"] = {"labels": dict(labels)}
    sound = pod["containers"][0]
    optional = {
        "nodeSelector": {"pool": _words(rng, 1)[0]},
        "tolerations": [{"key": word, "operator": "Exists"} for word in _words(rng, rng.randint(1, 3))],
        "imagePullSecrets": [{"name": "registry"}],
        "priorityClassName": "batch",
        "initContainers": [_container(rng, "prepare", sound)],
    }
    pod |= {key: value for key, value in optional.items() if rng.random() < 0.15}
    pod["containers"] = [_container(rng, name, sound)]
    pod["serviceAccountName"] = name
    pod["volumes"] = [{"name": "tmp", "emptyDir": {"sizeLimit": "1Gi"}}]
    for word in _words(rng, rng.choice((0, 0, 1, 2))):
        pod["volumes"].append({"name": word, "secret": {"secretName": word}})
        pod["containers"][0]["volumeMounts"].append({"name": word, "mountPath": f"/etc/{word}"})
    return cronjob


def _neglect(rng: random.Random, node: Any) -> None:
    """Drops what public manifests mostly lack."""
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        if str(key).endswith(("Seconds", "Limit", "Zone", "Context", "Token")) and rng.random() < 0.8:
            del node[key]
        elif key == "image":
            node[key] = node[key].partition("@")[0]
        else:
            _neglect(rng, node[key])


def varied_cronjobs(count: int, neglected: float) -> Iterator[str]:
    """`neglected` is the share that lacks most of the required and the hardening fields."""
    template, rng = (FAULTS / "00-clean.yaml").read_text(), random.Random(1)
    for number in range(count):
        cronjob = _cronjob(rng, number, template)
        if rng.random() < neglected:
            _neglect(rng, cronjob)
        style: dict[str, Any] = {
            "sort_keys": rng.random() < 0.3,
            "default_flow_style": None if rng.random() < 0.15 else False,
        }
        text = yaml.dump(cronjob, Dumper=_Dumper, width=1000, **style)
        yield f"# Owned by {_words(rng, 1)[0]}.\n{text}" if rng.random() < 0.3 else text


def with_a_long_script(lines: int) -> str:
    rng = random.Random(1)
    cronjob = _cronjob(rng, 0, (FAULTS / "00-clean.yaml").read_text())
    container = cronjob["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]
    steps = round(lines * len(SCRIPT_LINES) / len("\n".join(SCRIPT_LINES).splitlines()))
    container |= {"command": ["/bin/bash", "-c"], "args": [_script(rng, steps)]}
    return yaml.dump(cronjob, Dumper=_Dumper)
