"""A reference to a variable is not expanded, so the job gets its text.

Kubernetes expands `$(NAME)` in `env` only if NAME comes earlier in the list, and `JOB_COMPLETION_INDEX` is
added last. It never expands `$NAME`, and knows nothing of the image's own variables, such as `PATH`. It also
turns `$$` into `$`, even in a script. A name that an `envFrom` out of view or an injector may supply is left
alone.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import Container, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import UnitView
from cronproof.shell import script_of

HARM = Harm.MISTAKE
HELP = (
    "define the variable first, and refer to it as `$(NAME)`:\n  env:\n"
    "    - {name: DB_HOST, value: db}\n    - {name: DB_URL, value: 'postgres://$(DB_HOST)/reports'}"
)

_INDEX = "JOB_COMPLETION_INDEX"
_INDEX_HELP = (
    "read it from the Pod's annotation:\n  valueFrom:\n    fieldRef:\n"
    "      fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']"
)
# The kubelet's own variables for Services, and those that well-known webhooks add.
_FROM_ELSEWHERE = r"(?:AWS|AZURE|DD|KUBERNETES|OTEL)_\w+|\w+_(?:SERVICE_(?:HOST|PORT\w*)|PORT_[0-9]+_\w+)"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        spec = container.spec
        texts = [entry.get("value", "") for entry in spec.get("env", ())]
        if "$" in "".join((*texts, *spec.get("command", ()), *spec.get("args", ()))):
            yield from _unexpanded(job, container, context.unit)


def _unexpanded(job: CronJob, container: Container, unit: UnitView) -> Iterator[Problem]:
    from cronproof.linting.runtime.environment import imported

    variables, is_whole = imported(container, unit)
    defined, entries = set(variables), container.spec.get("env", ())
    listed_names = {entry.get("name") for entry in entries}
    for index, entry in enumerate(entries):
        path, text = (*container.path, "env", index, "value"), entry.get("value", "")
        for name in _references(text, defined)[:1]:
            if name == _INDEX and name not in listed_names:
                yield Problem(
                    path, f"`{name}` is added after all of `env`, so `$({name})` stays as text", _INDEX_HELP
                )
            elif name in listed_names and name != entry.get("name"):
                message = f"`{name}` is defined further down, so `$({name})` stays as text"
                yield Problem(path, message, shown="always" if is_whole else "strict")
            elif is_whole and _must_be_listed(name):
                yield Problem(
                    path, f"no variable `{name}` is defined before this, so `$({name})` stays as text"
                )
        if meant := _in_shell_form(entry, defined):
            yield Problem(path, f"Kubernetes expands only `$({meant})`, so this stays as text")
        defined.add(entry.get("name", ""))
    if job.job.get("completionMode") == "Indexed":
        defined.add(_INDEX)
    script = script_of(container.spec, container.path)
    for field in ("command", "args"):
        for index, text in enumerate(container.spec.get(field, ())):
            path = (*container.path, field, index)
            is_script = script is not None and script.path == path
            code = re.sub(r"(?<!\S)#.*", "", text) if is_script else text
            names = [name for name in _references(code, defined) if is_whole and _must_be_listed(name)]
            if names:
                effect = "the shell runs it as a command" if is_script else "it stays as text"
                yield Problem(path, f"`$({names[0]})` names no variable in `env`, so {effect}")
            elif is_script and (nested := _nested(code, defined)):
                message = f"Kubernetes does not expand `$({nested})` inside another `$(`"
                yield Problem(
                    path, f"{message}, so the shell runs it", f"let the shell expand it:\n  ${{{nested}}}"
                )
            elif is_script and re.search(r"(?<![$\\])\$\$(?![\w{($@*?#!])", re.sub(r"\$\([^)]*", "", code)):
                message = "Kubernetes turns `$$` into `$` before the shell sees it"
                yield Problem(path, message, "write `$$$$` for each `$$`")


def _references(text: str, defined: set[str]) -> list[str]:
    return [name for name in re.findall(r"\$\$|\$\(([A-Za-z_]\w*)\)", text) if name and name not in defined]


def _nested(text: str, defined: set[str]) -> str | None:
    inner = (reference.rpartition("$(") for reference in re.findall(r"\$\$|\$\(([^)]*)", text))
    return next((name for _, opener, name in inner if opener and name in defined and name.isupper()), None)


def _must_be_listed(name: str) -> bool:
    """A name in lower case is more likely a command, or another tool's syntax."""
    return name.isupper() and not re.fullmatch(_FROM_ELSEWHERE, name)


def _in_shell_form(entry: Mapping, defined: set[str]) -> str | None:
    """A value with spaces may be a script. `${NAME}` may be a placeholder, unless the container has NAME."""
    text = entry.get("value", "")
    for braces, name in re.findall(r"(?<!\$)\$(\{?)([A-Za-z_]\w*)", "" if " " in text else text):
        if (name != entry.get("name") and name in defined) or (not braces and name in ("PATH", "HOME")):
            return str(name)
    return None
