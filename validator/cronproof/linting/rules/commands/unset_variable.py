"""A script uses a variable that nothing sets.

It is empty, or stops the script under `set -u`. A team's own image may set variables itself, so there the
rule fires only for a name that is a slip for one in `env`. `${NAME}` may be a placeholder, and is left alone,
as is a script that loads a file or has an `envFrom` out of view.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = "correct the name, or add the variable to the container's `env`"

# What shells, public images, the kubelet and well-known webhooks set.
_ALWAYS_SET = (
    r"HOME|HOSTNAME|PATH|PWD|OLDPWD|USER|LANG|TERM|SHELL|TMPDIR|IFS|RANDOM|SECONDS|LINENO|REPLY|OPT\w+|E?UID|PPID"
    r"|FUNCNAME|PIPESTATUS|EPOCH\w+|OSTYPE|JOB_COMPLETION_INDEX|GO\w+|\w+_(?:VERSION|MAJOR|HOME|PORT|SERVICE_\w+)"
    r"|(?:BASH|PG|AWS|AZURE|DD|KUBERNETES|OTEL|CURL|CLOUDSDK)\w*|\w+_PORT_[0-9]+_\w+|\w+_PROXY"
    r"|(?:BITNAMI|OS|MC|MINIO|KC|CLICKHOUSE|POSTGIS)_\w+|NAME|VERSION|TZ|LC_ALL"
)


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    is_any_used = any(call.variables for call in launch.calls)
    if not is_any_used or not launch.environment.is_whole or launch.calls_of(".", "source", "eval"):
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
                yield Problem(launch.place(call), f"`${name}`{call.where} is not set{hint}")
                return


def _is_slip(name: str, known: str) -> bool:
    """The same letters in another order or case, or with one missing or added."""
    shorter, longer = sorted((name, known.upper()), key=len)
    without_one = (longer[:index] + longer[index + 1 :] for index in range(len(longer)))
    return sorted(shorter) == sorted(longer) or shorter in without_one
