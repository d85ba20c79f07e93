"""The files and folders that a container's commands write."""

import posixpath
import re
from collections.abc import Iterator

from cronproof.linting.runtime.facts import programs
from cronproof.linting.runtime.launch import Launch
from cronproof.shell.calls import Call

_ANY_PROGRAMS_OUTPUT = ("--output", "--out", "--output-file", "--output-dir", "--outfile", "--log-file")
_HOME = ("~/", "$HOME/", "${HOME}/")
_KEEP_SETTINGS = {("aws", "configure", "set"), ("gcloud", "auth", "activate-service-account")}
_MOVES_SETTINGS = r"CLOUDSDK_CONFIG|AWS_\w+_FILE"
_COPIES = {
    ("aws", "s3", "cp"),
    ("aws", "s3", "sync"),
    ("git", "clone"),
    ("rclone", "copy"),
    ("rclone", "sync"),
}


def writes_of(launch: Launch) -> Iterator[tuple[Call, str]]:
    """In a path, `$` is what is not known, and `~` the home. A relative one is in the working folder."""
    folder = launch.container.spec.get("workingDir", "")
    for call in launch.calls:
        if call.program in ("cd", "pushd"):
            is_sure = len(call.words) == 2 and not (call.is_conditional or call.is_captured)
            folder = posixpath.join(folder, launch.resolved(call.words[1]))[:1000] if is_sure else "$"
        for word in (*call.output_files, *_named(call, launch)):
            if word.startswith(_HOME) and "HOME" not in launch.values:
                yield call, "~"
            elif (
                (target := launch.resolved(word))
                and target != "-"
                and not target.startswith(("$", "~"))
                and ":" not in target
            ):
                yield call, posixpath.join(folder, target)


def _named(call: Call, launch: Launch) -> Iterator[str]:
    program = call.program
    if program in ("touch", "tee", "mkdir"):
        # `mkdir -p` succeeds where the folder is in the image already.
        yield from (
            each
            for each in call.operands
            if program != "mkdir" or launch.resolved(each).startswith("/tmp/") or each.startswith(_HOME)
        )
    elif program in ("cp", "mv", "chmod") and len(call.operands) > 1:
        yield call.option("-t", "--target-directory") or call.operands[-1]
    elif program == "sed" and call.has("-i", "--in-place"):
        yield from call.operands[-1:] if call.operands[1:] or call.has("-e", "-f") else ()
    elif program == "mktemp" and not call.operands and not call.has("-u", "-p", "--tmpdir"):
        if launch.environment.is_whole and "TMPDIR" not in launch.variables.named:
            yield "$TMPDIR/" if "TMPDIR" in launch.environment.variables else "/tmp/"
    elif program == "tar" and call.words[1:]:
        dashed = call.with_words(("tar", f"-{call.words[1].removeprefix('-')}", *call.words[2:]))
        yield (dashed.option("-f", "--file") or "") if dashed.has("-c", "--create") else ""
    elif (program, *call.operands[:2]) in _KEEP_SETTINGS:
        yield (
            ""
            if any(
                re.search(_MOVES_SETTINGS, name) for name in (*launch.values, *launch.environment.variables)
            )
            else "~/"
        )
    elif (program == "curl" and call.has("-O", "--remote-name") and not call.has("--output-dir")) or (
        program == "wget"
        and call.operands
        and not call.has("-O", "--output-document", "-P", "--directory-prefix", "--spider")
    ):
        yield "download"  # named after its URL, in the working folder
    elif program == "etcdctl" and "save" in call.words[:-1]:
        yield call.words[call.words.index("save") + 1]
    elif (program, *call.words[1:-2]) in _COPIES:
        yield call.words[-1]
    elif options := programs()["outputs"].get(program, "").split():
        yield call.option(*options) or ""
    elif any(word.startswith(_ANY_PROGRAMS_OUTPUT) for word in call.words):
        output = launch.resolved(call.option(*_ANY_PROGRAMS_OUTPUT) or "")
        yield output if output.startswith("/") else ""
