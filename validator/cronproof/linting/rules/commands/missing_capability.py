"""The job runs a program that needs a capability which its container drops.

Without `CHOWN` even root cannot give a file away, and `chroot` and `su` need capabilities of their own. The
programs are listed in `policies/programs.yaml`. A call whose failure the script tolerates is left alone.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import EMPTY
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.LIKELY_FAILURE
HELP = "let `fsGroup` and `runAsUser` do the work, or add it back:\n  capabilities:\n    add: [CHOWN]"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    needs, security = programs()["capabilities"], launch.container.security
    if not (calls := launch.calls_of(*needs)) or security.get("privileged"):
        return
    dropped, added = (
        {name.upper().removeprefix("CAP_") for name in security.get("capabilities", EMPTY).get(side, ())}
        for side in ("drop", "add")
    )
    for call in calls:
        either = {needs[call.program], "ALL"}
        if either & dropped and not either & added and not call.is_tested and _needs_it(call, launch):
            message = f"`{call.program}`{call.where} needs {needs[call.program]}, which the container drops"
            yield Problem(launch.place(call), message)
            return


def _needs_it(call: Call, launch: Launch) -> bool:
    """Anyone may give a file to themselves, and `mount` alone only lists."""
    operand = next((word for word in call.words[1:] if not word.startswith("-")), None)
    if operand is None or call.program != "chown":
        return operand is not None
    owner = operand.partition(":")[0]
    if launch.user or launch.job.security_setting(launch.container, "runAsNonRoot")[1]:
        return bool(launch.user) and owner.isdigit() and owner != str(launch.user)
    return owner not in ("", "0", "root") and "$" not in owner
