"""How much a hidden failure matters: from a step that only reshapes text to one that surely loses data."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cronproof.linting.runtime.facts import programs, programs_that_are
from cronproof.linting.runtime.flow import Flow
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import (
    dumps,
    fails_on_purpose,
    is_own_program,
    is_work,
    moves_data,
    prunes,
    saves,
    sends,
    variables_read,
)
from cronproof.model.problems import Harm, Shown
from cronproof.shell import SHELLS, Script, script_of
from cronproof.shell.calls import Call, calls_in

if TYPE_CHECKING:
    from cronproof.shell.analysis import Culprit

_COMPRESSORS = ("gzip", "gunzip", "pigz", "xz", "zstd")
_UNPACKERS = (*_COMPRESSORS, "pg_restore", "tar")
_MAY_TELL = {"mv", "sleep", "touch", "trap"}  # `mv` fails if the broken dump was removed
_MAX_WEIGHED = 10  # dumps and transfers of one script, each against all that follows it


class Weighed(NamedTuple):
    culprit: "Culprit"
    harm: Harm | None
    shown: Shown


def _decides_the_run(script: Script, launch: Launch) -> bool:
    """Nothing runs after it that could look at what it has left."""
    return script in launch.scripts[:1] or (bool(launch.calls) and launch.calls[-1].script is script)


def is_the_whole_job(script: Script, launch: Launch) -> bool:
    """It is the container's own script, or a mounted one that the container only prepares for and starts."""
    if script in launch.scripts[:1]:
        return True
    quiet = (programs_that_are("local", "built-in") | SHELLS | {"", "source", script.file}) - {"trap"}
    others = (call for call in launch.calls if call.script is not script)
    return _decides_the_run(script, launch) and all(call.program in quiet for call in others)


def worst_of(culprits: Sequence["Culprit"], script: Script, launch: Launch) -> Weighed:
    calls = [call for call in launch.calls if call.script is script]
    # Of a program's calls on one line, the one that matters most.
    ranked = sorted(calls, key=lambda call: (call.is_tested, not moves_data(call)))
    by_place = {(call.line, call.program): call for call in reversed(ranked)}
    # A command in a loop that a pipe feeds is on a later line than its statement, and a function is no call.
    fed = {call.program: call for call in reversed(ranked) if call.is_piped_to and not call.is_tested}
    steps = [(each, by_place.get(each) or fed.get(each.program)) for each in culprits]
    streams = {call.line for call in calls if call.fed_by and "-" in call.words and moves_data(call)}
    flow = Flow(calls, launch)
    moves = [
        (each, call)
        for each, call in steps
        if call and (moves_data(call) or _is_uploaded(call, streams)) and not flow.is_verified(call)
    ]
    for culprit, call in moves[:_MAX_WEIGHED] if _decides_the_run(script, launch) else ():
        if not (_may_be_noticed(call, calls) or _only_prepares(call, launch)):
            return Weighed(culprit, Harm.SILENT_LOSS, "always")
    if moves:
        return Weighed(moves[0][0], None, "always")
    steps.sort(key=lambda step: _rank(step[0], step[1], flow))
    read = variables_read(launch)
    works = (
        each
        for each, call in steps
        if call and is_work(call, read)
        if not (
            flow.is_aside(call) or flow.is_verified(call) or flow.fails_later(call) or flow.is_a_query(call)
        )
    )
    work = next(works, None) if calls else steps[0][0]
    return Weighed(work or culprits[0], None, "always" if work else "strict")


def _only_prepares(call: Call, launch: Launch) -> bool:
    """An init container copies files into place, and the job's own container may fail for want of them."""
    is_copy = launch.container.is_init and call.program == "rsync" and ":" not in call.words[-1]
    mount = launch.mount(launch.resolved(call.words[-1])) if is_copy else None
    return mount is not None and "emptyDir" in mount.volume


def _rank(culprit: "Culprit", call: Call | None, flow: Flow) -> tuple[bool, bool, bool, int]:
    """A backup comes first, and a local tool last. Of the team's own programs, the last is the job's work."""
    lateness = culprit.line if call and is_own_program(call) else 0
    is_local = culprit.program in programs_that_are("local")
    return not (call and saves(call)), is_local, bool(call and flow.is_guarded(call)), -lateness


def that_move_data(culprits: Sequence["Culprit"], script: Script, launch: Launch) -> tuple["Culprit", ...]:
    own = (call for call in launch.calls if culprits and call.script is script)
    places = {(call.line, call.program) for call in own if moves_data(call)}
    return tuple(each for each in culprits if each in places)


def that_keep_data_safe(culprits: Sequence["Culprit"], script: Script, launch: Launch) -> list["Culprit"]:
    """The backups, transfers and tests of an archive among them, unless the script may notice a failure."""
    calls = [call for call in launch.calls if culprits and call.script is script]
    wanted = set(culprits)
    steps = [call for call in calls if (call.line, call.program) in wanted and not call.is_tested]
    places = {
        (call.line, call.program)
        for call in steps[:_MAX_WEIGHED]
        if (call.program in _UNPACKERS and _looks(call) and not call.piped_to)
        or ((moves_data(call) or saves(call)) and not _may_be_noticed(call, calls))
        if not any(
            _does_it_again(each, call) for each in calls if each.line >= call.line and each is not call
        )
    }
    return [each for each in culprits if each in places]


def _does_it_again(later: Call, call: Call) -> bool:
    """It repeats the step, or unpacks the same archive, and so fails in its place."""
    both_unpack = later.program in _UNPACKERS and call.program in _UNPACKERS
    return later.words == call.words or (both_unpack and call.words[-1] in later.words)


def dump_lost_within(call: Call, launch: Launch) -> tuple[str, Harm | None] | None:
    """The dump that starts an unguarded pipe, in a script that this call hands to another shell."""
    from cronproof.shell.analysis import analyse

    inner = _handed_on(call)
    if not inner or "|" not in inner.text or (call.is_tested and not call.is_asked):
        return None
    if call.program in SHELLS and (
        "SHELLOPTS" in launch.environment.variables or launch.has_word("SHELLOPTS")
    ):
        return None  # bash then passes its options on
    pipes = set(analyse(inner.text, inner.options).unguarded_pipes)
    steps = calls_in(inner.text, False) or []
    dump = next((each for each in steps if dumps(each) and (each.line, each.program) in pipes), None)
    if not dump:
        return None
    later = [
        *steps,
        *(each for each in launch.calls if each.script is not call.script or each.line >= call.line),
    ]
    others = (each for each in later if each is not dump and each is not call and each.program not in SHELLS)
    may_look = any(
        _looks(each) or each.is_captured or each.function or not _passes_on(each) for each in others
    )
    return dump.program, None if may_look else Harm.SILENT_LOSS


def _handed_on(call: Call) -> Script | None:
    words = list(call.words)
    if call.program in ("ssh", "su"):
        words = ["sh", "-c", (call.option("-c", "--command") if call.program == "su" else words[-1]) or ""]
    elif "--" in words and call.program in ("kubectl", "oc"):
        words = words[words.index("--") + 1 :]
    elif not call.script:
        return None  # the container's own script
    return script_of({"command": words}, ())


def tolerated_work(script: Script, launch: Launch) -> Call | None:
    """The only dump, or else the only work, behind `if` or `||` or in a loop of tries, unheard of."""
    calls = [call for call in launch.calls if call.script is script]
    steps = [call for call in calls if call.program not in programs_that_are("local", "built-in") | {""}]
    works = list(filter(dumps, steps)) or steps
    if len(works) != 1 or any(map(fails_on_purpose, calls)):
        return None
    (work,) = works
    later = [
        call for call in calls if call is not work and (call.line >= work.line or call.program == "trap")
    ]
    # A `for` loop ends when its tries run out, and succeeds as its `sleep` does.
    has_tries = not work.is_conditional and {"break", "sleep"} <= {call.program for call in later[:5]}
    if not (moves_data(work) or is_own_program(work) or (has_tries and sends(work))):
        return None
    quiet = programs_that_are("local", "dumps").union(programs()["uploaders"]) - _MAY_TELL
    quiet |= {"break", "sleep"} if has_tries else set()
    is_quiet = all(call.program in quiet and not _leaves_a_note(call) for call in later)
    is_tolerated = has_tries or work.is_asked or (work.is_tested and dumps(work))
    return work if is_tolerated and is_quiet and not _may_be_noticed(work, calls) else None


def tolerated_upload(script: Script, launch: Launch) -> Call | None:
    """The only one, before `||`, of a file that the script then deletes whatever happened."""
    calls = [call for call in launch.calls if call.script is script]
    if not any(call.is_tested for call in calls):
        return None
    uploads = [call for call in calls if moves_data(call) and not dumps(call)]
    if len(uploads) != 1 or not (upload := uploads[0]).is_tested or upload.is_asked:
        return None
    later = [call for call in calls if call.line >= upload.line and call is not upload]
    is_deleted = any(
        call.program == "rm"
        and not call.is_conditional
        and not set(call.operands).isdisjoint(upload.operands)
        for call in later
    )
    may_react = any(_reacts(call) or call.assigned or call.program in ("cp", "mv") for call in later)
    # A function, such as `die`, is written before the branch that calls it.
    may_react |= any(call.function and _reacts(call) for call in calls)
    return upload if is_deleted and not may_react else None


def _leaves_a_note(call: Call) -> bool:
    return call.program in ("echo", "printf") and not call.is_logged and not call.is_captured


def _is_uploaded(call: Call, streams: set[int]) -> bool:
    """It is the first stage of a pipe that ends in an upload of its input."""
    return bool(call.piped_to) and not call.is_piped_to and not call.is_substituted and call.line in streams


def _may_be_noticed(call: Call, calls: Sequence[Call]) -> bool:
    """A dump that goes to a file leaves one even if it fails, so only a look into that file can tell."""
    later = [each for each in calls if each.line >= call.line]
    files = {file for each in later if each.line == call.line for file in each.output_files} - {"/dev/null"}
    if not dumps(call) or not files:
        # A function, such as `die`, is written before the branch that calls it.
        branches = (each for each in calls if each.function or each.line >= call.line)
        can_react = any(each.is_conditional and _reacts(each) for each in branches)
        return any(
            (_looks(each) and (can_react or not each.is_asked)) or fails_on_purpose(each) for each in later
        )
    names = {name for file in files for name in re.findall(r"\$\{?(\w+)", file)}
    tested = {name for each in later if each.program not in ("echo", "printf") for name in each.variables}
    lines_of_tests = {each.line for each in later if each.program in ("[", "test")}
    for each in (each for each in later if each.line > call.line or each.is_substituted):
        is_about_it = each.all_words & files or each.variables & names
        is_measured = each.kept_in in tested or (each.is_substituted and each.line in lines_of_tests)
        # What a compressor makes of no input is a sound archive, and is not empty.
        is_shallow = each.program in _COMPRESSORS or (
            each.program in ("[", "test") and each.has("-s", "-f", "-e")
        )
        is_tested = _looks(each) and not (call.piped_to in _COMPRESSORS and is_shallow)
        if is_about_it and (is_tested or is_measured or each.piped_to == "grep" or not _passes_on(each)):
            return True
    return False


def _reacts(call: Call) -> bool:
    """It fails the run, or may tell someone."""
    is_quiet = not call.program or call.program in programs_that_are("local")
    return (
        fails_on_purpose(call) or _leaves_a_note(call) or not (is_quiet or prunes(call) or moves_data(call))
    )


def _passes_on(call: Call) -> bool:
    """It takes an empty file like any other."""
    return call.program in programs_that_are("local").union(
        programs()["uploaders"], ("", "curl", "gpg", "scp")
    )


def _looks(call: Call) -> bool:
    return (
        call.program in ("[", "test")
        or (call.program == "grep" and not call.piped_to)
        or (call.program in _UNPACKERS and call.has("-t", "--test", "-l", "--list"))
    )
