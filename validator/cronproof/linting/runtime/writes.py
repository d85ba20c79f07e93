"""The files and folders that a container's commands write."""

import posixpath
import re
from collections.abc import Iterator

from cronproof.linting.runtime.facts import programs
from cronproof.linting.runtime.launch import Launch
from cronproof.shell.calls import Call

_ANY_PROGRAMS_OUTPUT = ("--output", "--out", "--output-file", "--output-dir", "--outfile", "--log-file")


def writes_of(launch: Launch) -> Iterator[tuple[Call, str]]:
    """In a path, `$` stands for what is not known. A relative one is in the image's working folder."""
    folder = launch.container.spec.get("workingDir", "")
    for call in launch.calls:
        if call.program in ("cd", "pushd"):
            is_sure = len(call.words) == 2 and not (call.is_conditional or call.is_captured)
            folder = posixpath.join(folder, launch.resolved(call.words[1]))[:1000] if is_sure else "$"
        for target in map(launch.resolved, (*call.output_files, *_named(call, launch))):
            if target and target != "-" and not target.startswith(("$", "~")) and ":" not in target:
                yield call, posixpath.join(folder, target)


def _named(call: Call, launch: Launch) -> Iterator[str]:
    program, line = call.program, " ".join(call.words[1:])
    operands = [word for word in call.words[1:] if not word.startswith("-")]
    has_valued_option = re.search(r"(?:^| )(?:-[a-zA-Z]*[dmrtT](?: |$)|--\w+-)", line)
    if program in ("touch", "tee", "mkdir") and not has_valued_option:
        # `mkdir -p` succeeds where the folder is in the image already.
        yield from (
            each for each in operands if program != "mkdir" or launch.resolved(each).startswith("/tmp/")
        )
    elif program in ("cp", "mv", "chmod") and len(operands) > 1 and "-t" not in call.words:
        yield operands[-1]
    elif program == "mktemp" and not operands and not re.search(r"-u|--tmpdir", line):
        if launch.environment.is_whole and not launch.mentions("TMPDIR"):
            yield "$TMPDIR/" if "TMPDIR" in launch.environment.variables else "/tmp/"
    elif program == "tar" and re.match(r"-?(?=[a-zA-Z]*c)[a-zA-Z]+f ", line):
        yield call.words[2]
    elif re.fullmatch(r"(?:aws s3 (?:cp|sync)|git clone|rclone (?:copy|sync)) \S+ \S+", f"{program} {line}"):
        yield call.words[-1]
    elif options := programs()["outputs"].get(program, "").split():
        # The option may end a cluster of them, as in `curl -fsSo`.
        clustered = re.search(rf"(?:^| )-[fsSLkq]+{options[0][1]} (\S+)", line)
        yield clustered[1] if clustered else call.option(*options) or ""
    elif (output := launch.resolved(call.option(*_ANY_PROGRAMS_OUTPUT) or "")).startswith("/"):
        yield output
