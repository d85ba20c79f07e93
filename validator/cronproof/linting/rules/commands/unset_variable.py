"""A script uses a variable that nothing sets.

It is empty, or stops the script under `set -u`. A team's own image may set variables itself, so there the
rule fires only for a name that is a slip for one in `env`. `${NAME}` may be a placeholder, and is left alone,
as is a script that loads a file or has an `envFrom` out of view. A client of PostgreSQL that is given only
`POSTGRES_PASSWORD` lacks `PGPASSWORD` in the same way.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import read_options
from cronproof.shell.calls import Call

HARM = Harm.MISTAKE
HELP = "correct the name, or add the variable to the container's `env`"

_SERVERS_OWN = "POSTGRES_PASSWORD"
_OTHER_CREDENTIALS = r"(?i)PGPASS|PGSERVICE|PGSSLCERT|password=|postgres(?:ql)?://"
_AN_ADDRESS = r"(?:DATABASE|DB|PG|POSTGRES\w*)_?UR[LI]\b|DSN\b|CONN"
# What shells, public images, the kubelet and well-known webhooks set.
_ALWAYS_SET = (
    r"HOME|HOSTNAME|PATH|PWD|OLDPWD|USER|LANG|TERM|SHELL|TMPDIR|IFS|RANDOM|SECONDS|LINENO|REPLY|OPT\w+|E?UID|PPID"
    r"|FUNCNAME|PIPESTATUS|EPOCH\w+|OSTYPE|JOB_COMPLETION_INDEX|GO\w+|\w+_(?:VERSION|MAJOR|HOME|PORT|SERVICE_\w+)"
    r"|(?:BASH|PG|AWS|AZURE|DD|KUBERNETES|OTEL|CURL|CLOUDSDK)\w*|\w+_PORT_[0-9]+_\w+|\w+_PROXY"
    r"|(?:BITNAMI|OS|MC|MINIO|KC|CLICKHOUSE|POSTGIS)_\w+|NAME|VERSION|TZ|LC_ALL"
)


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    if launch.calls_of(".", "source", "eval"):
        return
    if client := _without_its_password(launch):
        yield Problem(
            launch.place(client),
            f"`{client.program}`{client.where} reads `PGPASSWORD`, but only `{_SERVERS_OWN}` is set",
            f"give `{_SERVERS_OWN}` the name that clients read:\n  - name: PGPASSWORD",
        )
    is_any_used = any(call.variables for call in launch.calls)
    if not is_any_used or not launch.environment.is_whole:
        return
    variables = launch.environment.variables
    unused = sorted(variables.keys() - launch.variables.named - launch.filled_in)
    tested = {name for call in launch.calls_of("[", "test") for name in call.variables}
    tested |= {call.words[2] for call in launch.calls_of("printf") if call.words[1:-1][:1] == ("-v",)}
    for call in launch.calls:
        for name in sorted(call.variables - variables.keys()):
            if not re.fullmatch(r"[A-Z][A-Z0-9_]{2,}", name) or re.fullmatch(_ALWAYS_SET, name):
                continue
            # Any other use of the name may set it, or test whether it is set.
            if name not in launch.variables.only_expanded or name in tested:
                continue
            slips = [known for known in unused if _is_slip(name, known)]
            if slips or (launch.image.lacks and not call.is_conditional):
                hint = f"; did you mean `{slips[0]}`?" if slips else ""
                is_grave = _empties_the_root(call, name, launch)
                effect = ", so `rm` is given `/*`, with every volume in it" if is_grave else ""
                harm = (launch.image_harm or Harm.FAILURE) if is_grave and launch.image.lacks else None
                yield Problem(
                    launch.place(call), f"`${name}`{call.where} is not set{effect}{hint}", harm=harm
                )
                return


def _without_its_password(launch: Launch) -> Call | None:
    """A client of PostgreSQL whose password has only the name that the server's image reads."""
    if not launch.image.name or _SERVERS_OWN not in launch.environment.variables or not launch.is_followed:
        return None
    variables, is_whole = launch.environment
    is_read = _SERVERS_OWN in launch.variables.named or launch.has_word(_SERVERS_OWN)
    given = f"{launch.container.spec.get('env')} {list(variables)} {launch.mount_paths} {launch.volumes}"
    is_read = is_read or f"$({_SERVERS_OWN})" in given
    has_another = re.search(_OTHER_CREDENTIALS, given) or re.search(_AN_ADDRESS, " ".join(variables))
    if not is_whole or is_read or has_another or launch.has_word(_OTHER_CREDENTIALS):
        return None
    for call in launch.calls_of("pg_dump", "pg_dumpall", "psql", "vacuumdb"):
        host = launch.resolved(call.option("-h", "--host") or ("$PGHOST" if "PGHOST" in variables else ""))
        if not re.match(r"$|/|localhost|127\.", host):  # a server trusts its own machine
            return call
    return None


def _empties_the_root(call: Call, name: str, launch: Launch) -> bool:
    is_guarded = any("u" in each.options for each in launch.scripts) or any(
        not read_options(each.words[1:])[0].isdisjoint(("u", "nounset")) for each in launch.calls_of("set")
    )
    return call.program == "rm" and f"${name}/*" in call.words and not is_guarded


def _is_slip(name: str, known: str) -> bool:
    """The same letters in another order or case, or with one missing or added."""
    shorter, longer = sorted((name, known.upper()), key=len)
    without_one = (longer[:index] + longer[index + 1 :] for index in range(len(longer)))
    return sorted(shorter) == sorted(longer) or shorter in without_one
