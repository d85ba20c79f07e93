"""A password, token or key is a plain `env` value, or is written into a command.

Everyone who can read the repository, the CronJob, or any of its Jobs and Pods can read it. It goes by the
names of variables, options and headers, by the options of well-known programs such as `mysql -p` and
`curl -u`, by passwords inside URLs, and by the form of webhook addresses and providers' tokens. Paths, flags
and references to a secret store are left alone. A stock word such as `admin` or `TOKEN-HERE` gives nothing
away, and is reported under `strict` only. The value is never printed.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import Container, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.secrets.known import is_stock
from cronproof.secrets.objects import Occurrence, in_container
from cronproof.secrets.signs import may_be_certain
from cronproof.support.keypaths import KeyPath, path_text
from cronproof.support.words import listing, quoted

HARM = Harm.MISTAKE
HELP = (
    "change the secret, and read it from a Secret:\n"
    "  valueFrom:\n    secretKeyRef: {name: my-job, key: password}"
)
_COMMAND_HELP = (
    'change the secret, give it to a variable with `secretKeyRef`, and write "$NAME" in a script or $(NAME) '
    "in an argument"
)
_READERS = "in plain text, for everyone who can read this file or the Pod"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    numbers: dict[frozenset[str], int] = {}  # so that a secret which is written twice is one finding
    for container in filter(_is_worth_a_search, job.containers):
        by_path: dict[KeyPath, list[Occurrence]] = {}
        for written in in_container(container.spec):
            if written.credential.is_certain:
                by_path.setdefault(written.path, []).append(written)
        for path, found in by_path.items():
            values = frozenset(each.value for each in found)
            name = container.spec["env"][path[1]].get("name", "") if path[0] == "env" else ""
            is_no_secret = all(is_stock(each) or each.upper().replace("-", "_") == name for each in values)
            if path[0] == "env":
                part = subject = quoted(name)
                hint, labels = "", ""
            else:
                part, subject, hint = f"`{path_text(path)}`", "the command", _COMMAND_HELP
                labels = f" ({listing(dict.fromkeys(each.credential.label for each in found))})"
            yield Problem(
                (*container.path, *path),
                f"{subject} holds a secret{labels} {_READERS}",
                hint,
                shown="strict" if is_no_secret else "always",
                part_of=(f"value {numbers.setdefault(values, len(numbers))}", part),
            )


def _is_worth_a_search(container: Container) -> bool:
    spec = container.spec
    texts = spec.get("command", []) + spec.get("args", [])
    for variable in spec.get("env", ()):
        texts += (variable.get("name", ""), variable["value"]) if "value" in variable else ()
    return may_be_certain(" ".join(texts))
