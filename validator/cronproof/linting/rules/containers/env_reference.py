"""A reference to a variable is not expanded, so the job gets its text.

Kubernetes expands `$(NAME)` in `env` only if NAME comes earlier in the list, and `JOB_COMPLETION_INDEX` is
added last. It never expands `$NAME` or runs `$(date)`, and knows nothing of the image's own variables, such
as `PATH`. It also turns `$$` into `$`, even in a script. A name that an `envFrom` out of view or an injector
may supply is left alone.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from cronproof.linting.context import Context
from cronproof.linting.runtime.environment import imported, may_come_from_elsewhere, references_in
from cronproof.model.cronjob import Container, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.shell import script_of
from cronproof.support.keypaths import KeyPath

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
# A value with other words in it may be a script.
_SUBSTITUTION = r"\S{0,200}?(?<!\$)(?:\$\(|`)(?:date|hostname|pwd|whoami|uuidgen|cat)(?: [^)`]*)?[)`]\S*$"
_EVALUATED = r"TEMPLATE|FORMAT|PATTERN|EXPR|CMD|COMMAND"  # such a variable is text for the job to evaluate
_CLIENTS_OWN = (  # settings that clients read without being told
    r"(?i)(?:AWS|AZURE|BORG|CLOUDSDK|ETCDCTL|GIT|GOOGLE|MC|MYSQL|RCLONE|RESTIC|VAULT)_|KUBE|PG|REDIS|.*_PROXY"
)
_RESOLVED_BY_A_FRAMEWORK = ("SPRING_", "QUARKUS_")
_PATTERN_PROGRAMS = (b"awk", b"egrep", b"expr", b"grep", b"jq", b"perl", b"sed")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        spec = container.spec
        texts = [entry.get("value", "") for entry in spec.get("env", ())]
        if "$" in (text := "".join((*texts, *spec.get("command", ()), *spec.get("args", ())))) or "`" in text:
            yield from _unexpanded(job, container, context)


def _unexpanded(job: CronJob, container: Container, context: Context) -> Iterator[Problem]:
    variables, is_whole = imported(container, context.unit)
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
        if re.match(_SUBSTITUTION, text) and not re.search(_EVALUATED, entry.get("name", "")):
            message = "no shell reads `env`, so the job gets the text of this command and not its output"
            hint = "set it in the script:\n  REPORT_DAY=$(date -u +%F)"
            is_read = _may_be_read(entry.get("name", ""), container, context)
            yield Problem(path, message, hint, shown="always" if is_read else "strict")
        elif meant := _in_shell_form(entry, defined):
            yield Problem(path, f"Kubernetes expands only `$({meant})`, so this stays as text")
        defined.add(entry.get("name", ""))
    if job.job.get("completionMode") == "Indexed":
        defined.add(_INDEX)
    script = script_of(container.spec, container.path)
    for field in ("command", "args"):
        for index, text in enumerate(container.spec.get(field, ())):
            path = (*container.path, field, index)
            if script and script.path == path:
                yield from sorted(_in_script(text, path, defined, is_whole), key=lambda each: each.shown)[:1]
            elif names := [name for name in _references(text, defined) if is_whole and _must_be_listed(name)]:
                yield Problem(path, f"`$({names[0]})` names no variable in `env`, so it stays as text")


def _may_be_read(name: str, container: Container, context: Context) -> bool:
    launch = next((each for each in context.launches if each.container is container), None)
    if not (launch and launch.scripts and launch.runs_only("clients", "local")):
        return True
    return (
        name in launch.variables.named
        or launch.has_word(re.escape(name))
        or bool(re.match(_CLIENTS_OWN, name))
    )


def _in_script(text: str, path: KeyPath, defined: set[str], is_whole: bool) -> Iterator[Problem]:
    for match in references_in(text):
        name, following = match[1], text[match.end() : match.end() + 1]
        if name is None:
            # Before a name or a bracket, it is an escape for the shell's own `$`.
            is_escape = re.match(r"[\w{($@*?#!']", following) or text[: match.start()].endswith(
                ("$", "\\", "^")
            )
            is_indirect = re.search(r"\beval [^\n;]*\\$", text[max(match.start() - 80, 0) : match.start()])
            if is_indirect and following.isidentifier() and not _is_in(text, match.start()):
                message = "Kubernetes turns `\\$$` into `\\$`, so `eval` gets the name and not what it names"
                yield Problem(path, message, "write `\\${$NAME}`")
            elif not is_escape and not _is_in(text, match.start(), patterns=True):
                # A file's name only loses its number, and no other run shares the Pod.
                is_suffix = re.search(r"/tmp/[-\w.]+$", text[max(match.start() - 80, 0) : match.start()])
                message = "Kubernetes turns `$$` into `$` before the shell sees it"
                yield Problem(path, message, "write `$$$$`", shown="strict" if is_suffix else "always")
        elif name not in defined and is_whole and _must_be_listed(name) and not _is_in(text, match.start()):
            yield Problem(path, f"`$({name})` names no variable in `env`, so the shell runs it as a command")
        elif "$(" in name and (inner := name.rpartition("$(")[2]) in defined and inner.isupper():
            message = f"Kubernetes does not expand `$({inner})` inside another `$(`, so the shell runs it"
            if not _is_in(text, match.start()):
                yield Problem(path, message, f"let the shell expand it:\n  ${{{inner}}}")


def _is_in(script: str, offset: int, *, patterns: bool = False) -> bool:
    """Whether it is in a comment, or in a pattern, where a lone `$` is meant: it ends the line."""
    offset = len(script[:offset].encode(errors="replace"))
    return any(start <= offset < end for start, end in _harmless_spans(script, patterns))


@lru_cache(maxsize=4)
def _harmless_spans(script: str, patterns: bool) -> list[tuple[int, int]]:
    from cronproof.shell.syntax import ShellError, nodes_by_type  # a job without a script needs no parser

    try:
        source, nodes = nodes_by_type(re.sub(r"\$\$(?=[({])", "_$", script))
    except ShellError:
        return [(0, len(script) * 4)]
    words = (
        word
        for node in nodes["command"]
        if source[node.start_byte : node.end_byte].split()[0] in _PATTERN_PROGRAMS
        for word in node.children
        if not source.startswith((b"/", b'"/proc/', b'"/tmp/'), word.start_byte)  # a file's name
    )
    found = [*nodes["comment"], *((*words, *nodes["regex"]) if patterns else ())]
    return [(node.start_byte, node.end_byte) for node in found]


def _references(text: str, defined: set[str]) -> list[str]:
    names = (match[1] for match in references_in(text)) if "$" in text else ()
    return [name for name in names if name and name.isidentifier() and name not in defined]


def _must_be_listed(name: str) -> bool:
    """A name in lower case is more likely a command, or another tool's syntax."""
    return name.isidentifier() and name.isupper() and not may_come_from_elsewhere(name, is_whole=True)


def _in_shell_form(entry: Mapping, defined: set[str]) -> str | None:
    """A value with spaces may be a script. `${NAME}` may be a placeholder, unless the container has NAME."""
    text = "" if entry.get("name", "").startswith(_RESOLVED_BY_A_FRAMEWORK) else entry.get("value", "")
    for braces, name in re.findall(r"(?<!\$)\$(\{?)([A-Za-z_]\w*)", "" if " " in text else text):
        if (name != entry.get("name") and name in defined) or (not braces and name in ("PATH", "HOME")):
            return str(name)
    return None
