"""The job prints a secret to its log.

`set -x` prints each command with its variables filled in, `curl -v` prints the headers that it sends, and
`echo`, `cat <<EOF` and `env` print what they are given. Logs are kept longer, and read more widely, than
Secrets. A variable counts if its name, or its key in a Secret, is that of a password, token or key. It is
only a warning where the command may not run, or where the value is not known to come from a Secret.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.secrets import is_secret_name
from cronproof.secrets.names import is_written_out
from cronproof.shell.calls import Call

HARM = Harm.LEAK
HELP = "change the secret, and keep it out of the log: do not print it, and turn tracing off with `set +x`"

_PATH = r"(?:~|\$\{?HOME\}?|/(?:tmp|etc|var|root|home|run|mnt|opt))(?:/[-\w.]+)+"
_HOLDS_CREDENTIALS = (
    r"(?i)(?:DATABASE|DB|REDIS|MONGO\w*|AMQP|WEBHOOK)_?UR[LI]$|DSN$|CONNECTION_?STRING$|WEBHOOK$"
)
_PRINTERS = ("echo", "printf", "cat", "tee", "printenv", "env", "set", "export", "curl")


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    secrets = _secrets(launch) if launch.scripts or launch.calls_of(*_PRINTERS) else set()
    if not (secrets or launch.calls_of("cat", "curl")):
        return
    variables = launch.environment.variables
    known = {name for name in secrets if name in variables}
    for names, harm in ((known, None), (secrets, Harm.MISTAKE)):
        for call in _with_true_outputs(launch.calls):
            if (harm or not call.is_conditional) and (cause := _cause(call, names, launch)):
                yield Problem(launch.place(call), f"{cause} to the Pod's log", harm=harm)
                return


def _with_true_outputs(calls: Sequence[Call]) -> Iterator[Call]:
    """A pipe into `tee` or `sort` still ends in the log, and after `exec >file` plain output does not."""
    is_diverted, files = False, set[str]()  # the descriptors that the script has opened on a file
    for call, following in zip_longest(calls, calls[1:]):
        if call.words == ("exec",) and call.output_files and not call.is_conditional:
            is_diverted = call.diverts_output
        if call.words == ("exec",):
            files.update(operator[0] for operator, _ in call.redirects if re.fullmatch("[3-9]>>?", operator))
        if (is_diverted and not call.redirects) or any((">&", each) in call.redirects for each in files):
            yield call._replace(is_captured=True)
        elif call.piped_to in ("cat", "sort", "tee") and following and following.program == call.piped_to:
            yield call._replace(is_captured=not following.is_logged)
        else:
            yield call


def _secrets(launch: Launch) -> set[str]:
    variables = launch.environment.variables
    from_secrets = {
        name
        for name, each in variables.items()
        if each.secret_key
        and (is_secret_name(name) or is_secret_name(each.secret_key) or re.search(_HOLDS_CREDENTIALS, name))
    }
    # Those that the script reads from elsewhere, or that come with an `envFrom` that is not in view.
    assigned = {name for call in launch.calls for name in call.assigned}
    used = {name for call in launch.calls for name in call.variables}
    is_a_name = r"(?i).*(?:secrets?|(?:next|page|continuation)_?token|pass)"  # of an object, or a step
    given = {
        name for call in launch.calls for name, value in call.assignments if not re.fullmatch(_PATH, value)
    }
    unseen = {name for name in given if not re.fullmatch(is_a_name, name)}
    unseen |= set() if launch.environment.is_whole else used - assigned
    secrets = from_secrets | set(filter(is_secret_name, unseen - variables.keys()))
    made: set[str] = set()  # as in `url="https://$TOKEN@example.com"`, going by each one's last value
    for call in launch.calls if secrets else ():
        for name, value in call.assignments:
            if any(each in secrets or each in made for each in _names_in(value) & call.variables):
                made.add(name)
            elif not call.is_conditional:
                made.discard(name)
    return secrets | made


def _cause(call: Call, secrets: set[str], launch: Launch) -> str | None:
    if not secrets and call.program not in ("cat", "curl"):
        return None
    line = " ".join(call.words)
    referenced = set() if call.script else set(re.findall(r"\$\((\w+)\)", line))
    used = min(secrets & (call.variables | referenced), default=None)
    is_quiet = any(operator in ("2>", "&>") for operator, _ in call.redirects)
    if call.is_traced and (name := min(secrets & _in_trace(call), default=None)):
        return f"with tracing (`-x`) on, the shell prints the value of `{name}`{call.where}"
    if call.program in ("echo", "printf") and used and call.is_logged and not _prints_a_part(call):
        return f"`{call.program}`{call.where} prints the value of `{used}`"
    if (
        call.program in ("cat", "tee")
        and call.is_logged
        and (name := min(secrets & _fed_to(call), default=None))
    ):
        return f"`{call.program}`{call.where} prints the value of `{name}`"
    if (
        call.program == "printenv"
        and call.is_logged
        and (name := min(secrets.intersection(call.words), default=None))
    ):
        return f"`printenv`{call.where} prints the value of `{name}`"
    is_shown = call.is_logged or (call.is_traced and call.is_substituted)
    if call.program == "cat" and is_shown and any(_is_secret_file(word, launch) for word in call.words[1:]):
        printer = "`cat`" if call.is_logged else "with tracing (`-x`) on, the shell"
        return f"{printer}{call.where} prints a secret's file"
    prints_all = line in ("env", "printenv", "set", "export", "export -p") and call.is_logged
    if prints_all and (exported := min(secrets & launch.environment.variables.keys(), default=None)):
        return f"`{line}`{call.where} prints every variable, `{exported}` among them,"
    if call.program == "curl" and call.has("-v", "--verbose") and not is_quiet:
        sent = " ".join(call.values("-H", "--header", "-u", "--user", "--oauth2-bearer"))
        if secrets.intersection(re.findall(r"\$[{(]?(\w+)", sent)) or re.search(
            r"(?i)authorization:[^$]{0,20}\$", sent
        ):
            return f"`curl -v`{call.where} prints the credentials in its request's headers"
    return None


def _prints_a_part(call: Call) -> bool:
    """Or nothing: `printf -v` sets a variable, and `%.4s` cuts its argument short."""
    return "-v" in call.words or (
        call.program == "printf" and bool(re.search(r"%\.[0-9]s", "".join(call.words[1:2])))
    )


def _in_trace(call: Call) -> set[str]:
    """The variables whose values a trace shows. It leaves out redirections, and `=1` is no secret."""
    redirected = _names_in(" ".join(target for _, target in call.redirects))
    spelt = _names_in(" ".join((*call.words, *(value for _, value in call.assignments))))
    assigned = {name for name, value in call.assignments if "$" in value or is_written_out(value)}
    return assigned | (call.variables - (redirected - spelt))


def _fed_to(call: Call) -> set[str]:
    """The variables whose values are in its here-document."""
    texts = (text for operator, text in call.redirects if operator in ("<<", "<<<"))
    return {name for text in texts for name in _names_in(text)}


def _names_in(text: str) -> set[str]:
    return set(re.findall(r"(?<!\\)\$\{?(\w++)(?!:?\+|:[ 0-9])", text))


def _is_secret_file(path: str, launch: Launch) -> bool:
    file = launch.file(path)
    is_in_a_secret = (
        file and file.source.kind == "Secret" and (is_secret_name(file.key) or file.key.endswith(".key"))
    )
    return bool(is_in_a_secret) or path.endswith("/serviceaccount/token")
