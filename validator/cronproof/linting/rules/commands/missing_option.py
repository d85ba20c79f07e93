"""The job gives BusyBox's version of a tool an argument that only GNU's takes.

In Alpine and BusyBox images, `date -d yesterday`, `grep -P` and `find -printf` fail. The arguments are listed
in `policies/programs.yaml`. A script that installs the GNU tool is left alone. So is one with a fallback
after `||`, unless that is macOS's `date -v`, which BusyBox lacks too.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.LIKELY_FAILURE
HELP = "use a form that BusyBox has, or an image with GNU's tools:\n  image: docker.io/library/debian:13-slim"

_MAY_BRING_ANY = r"\$|alpine-sdk|cmd:"  # among the operands of apk


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    if launch.image.utilities != "busybox" or any("apk" in call.words for call in launch.calls_of("xargs")):
        return
    installed = " ".join(word for call in launch.calls_of("apk") for word in call.operands)
    for entry in programs()["not-in-busybox"]:
        is_replaced = re.search(rf"\b{entry['package']}\b|{_MAY_BRING_ANY}", installed)
        calls = [] if is_replaced else launch.calls_of(entry["program"])
        if any(call.is_asked and not call.is_substituted and not call.is_logged for call in calls):
            continue  # the script tries the tool first
        lines_with_bsds = {call.line for call in calls if "bsd" in entry and call.has(entry["bsd"])}
        for call in calls:
            has_fallback = call.is_tested and call.line not in lines_with_bsds
            if not has_fallback and _is_given(call, entry["options"].split(), entry.get("value", "")):
                yield Problem(
                    launch.place(call),
                    f"`{call.program}`{call.where} is BusyBox's in this image, and refuses {entry['what']}",
                    f"use an image with GNU's tools, or write:\n  {entry['instead']}",
                )
                break


def _is_given(call: Call, options: list[str], value: str) -> bool:
    if call.program == "find":  # its options are whole words
        return not set(options).isdisjoint(call.words)
    if call.program == "xargs":  # those after the first operand are its command's
        call = call._replace(
            words=call.words[: call.words.index(call.operands[0], 1) if call.operands else None]
        )
    return call.has(*options) and any(re.match(value, each[:2000]) for each in call.values(*options))
