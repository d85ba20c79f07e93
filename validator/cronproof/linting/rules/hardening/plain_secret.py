"""A password, token or key is a plain `env` value, or is written into a command.

Everyone who can read the repository, the CronJob, or any of its Jobs and Pods can read it. It goes by the
names of variables, options and headers, by the options of well-known programs such as `mysql -p` and
`curl -u`, by passwords inside URLs, and by the form of webhook addresses and providers' tokens. Paths, flags
and references to a secret store are left alone. A stock word such as `admin` gives nothing away, and is
reported under `strict` only. The value is never printed.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import Container, CronJob
from cronproof.model.problems import Harm, Problem, Shown
from cronproof.secrets.known import is_stock
from cronproof.secrets.objects import in_container
from cronproof.secrets.signs import may_be_certain
from cronproof.support.keypaths import KeyPath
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
    for container in filter(_is_worth_a_search, job.containers):
        labels: dict[KeyPath, dict[str, None]] = {}
        telling = set()
        for written in in_container(container.spec):
            if written.credential.is_certain:
                labels.setdefault(written.path, {})[written.credential.label] = None
                telling.update([] if is_stock(written.value) else [written.path])
        for path, found in labels.items():
            shown: Shown = "always" if path in telling else "strict"
            if path[0] == "env":
                name = container.spec["env"][path[1]].get("name", "")
                yield Problem(
                    (*container.path, *path), f"{quoted(name)} holds a secret {_READERS}", shown=shown
                )
            else:
                message = f"the command holds a secret ({listing(found)}) {_READERS}"
                yield Problem((*container.path, *path), message, _COMMAND_HELP, shown=shown)


def _is_worth_a_search(container: Container) -> bool:
    spec = container.spec
    texts = spec.get("command", []) + spec.get("args", [])
    for variable in spec.get("env", ()):
        texts += (variable.get("name", ""), variable["value"]) if "value" in variable else ()
    return may_be_certain(" ".join(texts))
