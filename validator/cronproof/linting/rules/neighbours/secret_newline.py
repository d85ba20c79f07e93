"""A Secret's value ends in a line break, and the job reads it into a variable.

`echo secret | base64` and YAML's `|` both add one. It becomes part of the password or token, which is then
refused. Values of several lines, and Secrets that are mounted as files, are left alone. A key that a
workload mounts as a file may need its line break, and is reported under `strict` only, unless it is named
as a password or a token.
"""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, is_mounted_by_a_workload
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member
from cronproof.support.keypaths import KeyPath, mapping_at, value_at
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = "encode the value without the line break:\n  printf %s 'the value' | base64"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for path, name, key in _uses(job) if context.unit.has_any("Secret") else ():
        secret = context.unit.named("Secret", name)
        if secret and (keys := [each for each in _ending_in_a_line_break(secret) if key in (None, each)]):
            variable = value_at(job.manifest, (*path, "name"))
            plain = [
                each
                for each in keys
                if re.search(r"(?i)pass|token", f"{each} {variable}")
                or not is_mounted_by_a_workload(context.unit, "Secret", name, each)
            ]
            message = f"the value of {quoted((plain or keys)[0])} in {described(secret)} ends in a line break"
            yield Problem(path, message, shown="always" if plain else "strict")


def _uses(job: CronJob) -> Iterator[tuple[KeyPath, str, str | None]]:
    for container in job.containers:
        for index, entry in enumerate(container.spec.get("env", ())):
            if source := entry.get("valueFrom", EMPTY).get("secretKeyRef"):
                yield (*container.path, "env", index), source.get("name", ""), source.get("key", "")
        for index, entry in enumerate(container.spec.get("envFrom", ())):
            if source := entry.get("secretRef"):
                yield (*container.path, "envFrom", index), source.get("name", ""), None


def _ending_in_a_line_break(secret: Member) -> list[str]:
    values = {}
    for key, text in mapping_at(secret.manifest, "data").items():
        with suppress(ValueError):
            values[key] = base64.b64decode(str(text).strip(), validate=True).decode()
    values |= mapping_at(secret.manifest, "stringData")
    return [str(key) for key, value in values.items() if re.fullmatch(r"[^\s{]+\r?\n", str(value))]
