"""The job runs a shell or a tool that its image does not have.

Alpine has no bash or curl, and the upstream kubectl image has no shell at all. An `emptyDir` that is mounted
over a program hides it. What each public image lacks is listed in `policies/images.yaml`; a team's own images
are not judged. A job that mounts its tools, or first runs a program that could install one, is left alone. So
is one that looks whether the tool is there. A call that may not run, or whose failure the script tolerates,
is reported under `strict` only. An upload that is skipped in either of the last two ways is a warning.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import moves_data
from cronproof.model.cronjob import EMPTY
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS
from cronproof.shell.calls import Call, interpreter_of
from cronproof.support.words import quoted

HARM = Harm.FAILURE
HELP = "use an image that has it, or a program that this one has"

_SYSTEM_FOLDERS = ("", "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin")
_BINS = ("bin", "sbin", "local")
_OTHER_SENDERS = ("curl", "rsync", "scp")


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    if hidden := _hidden_program(launch):
        yield hidden
    lacks, seen = launch.image.lacks, set()
    if not lacks or _has_tools_from_elsewhere(launch):
        return
    installs = [_may_install(call, launch) for call in launch.calls]
    ever_installs = any(installs)
    expected = _put_in_place(launch).union(*map(_plain_packages, launch.calls_of("apk")))
    looked_for = _looked_for(launch)
    senders = {call.program for call in launch.calls_of(*programs()["uploaders"], *_OTHER_SENDERS)} - lacks
    for call, may_install in zip(launch.calls, installs, strict=True):
        folder, _, name = _program_file(call, launch).rpartition("/")
        is_missing = name in lacks and folder in _SYSTEM_FOLDERS and expected.isdisjoint((name, *_BINS))
        if name in looked_for and not _is_only_upload(call, senders):
            is_missing = False
        if may_install and not is_missing:
            return
        # A function's body is written before the commands that run ahead of it.
        if is_missing and name not in seen and not (call.is_conditional and ever_installs):
            seen.add(name)
            what = "no shell" if name in SHELLS and launch.image.sh == "none" else f"no `{name}`"
            effect = f"the command{call.where} fails" if call.script else "the container never starts"
            effect = f"the upload{call.where} never happens" if name in looked_for else effect
            is_sure = not (call.is_tested or call.is_conditional or name in looked_for)
            is_upload = name in programs()["uploaders"]
            switch = _switch_before(call, launch)
            effect += f" once `{switch}` is set" if switch else ""
            yield Problem(
                launch.place(call),
                f"the image {quoted(launch.image.name)} has {what}, so {effect}",
                shown="always" if is_sure or is_upload else "strict",
                harm=Harm.LIKELY_FAILURE if switch or (is_upload and not is_sure) else launch.image_harm,
            )
            if not call.script:
                return


def _switch_before(call: Call, launch: Launch) -> str:
    """A setting that is empty or optional, for lack of which the script has already ended with success."""
    earlier = list(takewhile(lambda each: each is not call, launch.calls))
    off = {
        entry.get("name")
        for entry in launch.container.spec.get("env", ())
        if entry.get("value") == ""
        or any(ref.get("optional") for ref in entry.get("valueFrom", EMPTY).values())
    } - {name for each in earlier for name in each.assigned}
    for place, test in enumerate(earlier):
        if test.words[:2] == ("[", "-z") and (names := test.variables & off):
            steps = (each.words for each in earlier[place + 1 : place + 6] if each.program != "echo")
            if next(steps, ()) == ("exit", "0"):
                return min(names)
    return ""


def _may_install(call: Call, launch: Launch) -> bool:
    """Any program may, unless it is known not to."""
    if call.program == "apk" and (_plain_packages(call) or call.operands == ("update",)):
        return False
    if "PATH" in call.assigned or (call.program != "echo" and not {"install", "add"}.isdisjoint(call.words)):
        return True
    if call.program in (*SHELLS, ".", "source") and not call.script and launch.inline:
        return False
    if call.file and _is_in_view(call.file, launch):
        return False
    known = programs_that_are("clients", "local", "built-in")
    return call.program == "." or (bool(call.program) and call.program not in known)


def _plain_packages(apk: Call) -> set[str]:
    """Those that it adds, if all are known to bring no more than their own program."""
    packages = set(apk.operands[1:]) if apk.operands[:1] == ("add",) else set()
    return packages if packages <= programs_that_are("plain-packages") else set()


def _is_in_view(path: str, launch: Launch) -> bool:
    file = launch.file(path)
    return file is not None and any(script.file == file.key for script in launch.scripts)


def _hidden_program(launch: Launch) -> Problem | None:
    job = launch.job
    mount = launch.mount(launch.command[0]) if launch.command and "/" in launch.command[0] else None
    # With another container, or one that an injector adds, something may put the program there.
    if (
        mount
        and "emptyDir" in mount.volume
        and len(job.containers) == 1
        and not job.pod_metadata.get("annotations")
    ):
        return Problem(
            launch.path_of(0),
            f"the empty volume {quoted(mount.spec.get('name', ''))} hides the program, "
            "so the container never starts",
            "mount the volume in a folder of its own",
        )
    return None


def _program_file(call: Call, launch: Launch) -> str:
    """For a mounted script, its interpreter."""
    word = call.words[0] if call.words else ""
    file = launch.file(word) if "/" in word else None
    return next(iter(interpreter_of(file.text or "")), "") if file else word


def _has_tools_from_elsewhere(launch: Launch) -> bool:
    return (
        "PATH" in launch.environment.variables
        or "postStart" in launch.container.spec.get("lifecycle", ())
        or any(
            re.match(r"/(?:usr/?$|(?:usr/(?:local/)?)?s?bin\b|usr/local/?$)", folder)
            for folder in launch.mount_paths
        )
    )


def _is_only_upload(call: Call, senders: set[str]) -> bool:
    """The script has no other way to send its data."""
    return call.program in programs()["uploaders"] and moves_data(call) and senders <= {call.program}


def _looked_for(launch: Launch) -> set[str]:
    tests = (call for call in launch.calls_of("[", "test") if "-x" in call.words)
    return _last_parts([*launch.calls_of(*programs_that_are("lookups")), *tests])


def _put_in_place(launch: Launch) -> set[str]:
    downloads = [call for call in launch.calls_of("curl", "wget") if call.has("-o", "-O", "-P", "--output")]
    return _last_parts([*launch.calls_of("cp", "mv", "chmod", "tar", "unzip"), *downloads])


def _last_parts(calls: list[Call]) -> set[str]:
    return {word.rstrip("/").rpartition("/")[2] for call in calls for word in call.words[1:]}
