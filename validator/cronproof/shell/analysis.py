"""What a script does with failures and signals. Where it is unsure, it reports nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, zip_longest
from typing import Literal, NamedTuple

from cronproof.shell import read_options
from cronproof.shell.calls import unwrapped
from cronproof.shell.syntax import (
    FOR_EVER,
    Block,
    Command,
    ShellError,
    Statement,
    assigned_by,
    parse_script,
    statements_in,
)
from cronproof.shell.variables import last_tests

# Commands whose failure nobody needs to hear of.
_HARMLESS = {":", "[", "test", "true", "false", "yes", "echo", "printf", "date", "sleep", "pwd", "id", "ls"}
_HARMLESS |= {"whoami", "hostname", "uname", "env", "printenv", "df", "du", "seq", "basename", "dirname"}
_HARMLESS |= {"set", "unset", "export", "local", "declare", "typeset", "readonly", "shift", "shopt", "alias"}
_HARMLESS |= {"trap", "umask", "ulimit", "read", "let", "break", "continue", "return", "exit", "exec", "cd"}
_HARMLESS |= {"mktemp", "logger", "sync"}
# As a pipe's inner stages, these only reshape what they are given.
_FILTERS = {"grep", "egrep", "sed", "awk", "cut", "tr", "sort", "uniq", "head", "tail", "wc", "rev", "base64"}
_ONLY_TELL = {"[", "test", "true", "echo", "printf", "date", "ls", "du", "cut"}
_LEAVES = ("break", "continue", "exit", "return")  # `work && break` is how a retry loop tests its work
_ALWAYS = {"while": r"(?:/bin/)?true|:|\[ (?:1|true) \]|sleep [^\s;]+", "until": "false", FOR_EVER: ""}


class Culprit(NamedTuple):
    line: int
    program: str

    @property
    def name(self) -> str:
        """Only what is plainly a program's name is shown: a word of a script can be a secret."""
        return f"`{self.program}`" if re.fullmatch(r"[-a-z0-9_.]{1,30}", self.program) else "a command"


Discard = Literal["background", "fallback", "and-list", "errexit-off", "trap"]


class ScriptFaults(NamedTuple):
    unguarded_pipes: tuple[Culprit, ...] = ()
    hidden_failures: tuple[Culprit, ...] = ()
    swallows_sigterm: bool = False
    discarded: tuple[Culprit, Discard] | None = None  # the last work, whose result is thrown away, and how
    endless_loop: int | None = None  # its line
    futile_wait: int | None = None  # the line of a loop that waits for a command to differ from itself
    # These are usual, and matter only where the step is a dump or a transfer.
    asked_pipes: tuple[Culprit, ...] = ()  # in the condition of an `if`
    hidden_by_a_loop: tuple[Culprit, ...] = ()  # in all but the last turn of a loop whose status counts
    only_announced: tuple[Culprit, ...] = ()  # `work && echo done` in mid-script, which `set -e` lets pass
    before_and: frozenset[Culprit] = frozenset()  # hidden failures that `set -e` would not catch


@lru_cache(maxsize=1024)
def analyse(text: str, options: frozenset[str]) -> ScriptFaults:
    try:
        script = parse_script(text)
    except ShellError:
        return ScriptFaults()
    guards = {
        each for each in ("pipefail", "errexit") if each in options or (script and _may_set(script[0], each))
    }
    tested = last_tests(script) if len(guards) < 2 else {}
    pipes = () if "pipefail" in guards else tuple(_unguarded_pipes(script, tested))
    hidden = () if "errexit" in guards else tuple(_hidden_failures(script, tested))
    return ScriptFaults(
        pipes,
        hidden,
        _swallows_sigterm(script),
        None if hidden else _discarded(script),
        _endless_loop(script),
        next((each.line for each in script if _waits_on_itself(each.commands[0])), None),
        () if "pipefail" in guards else tuple(_asked_pipes(script)),
        () if "errexit" in guards else tuple(_hidden_by_the_last_loop(script)),
        () if hidden or "&&" not in text else tuple(_only_announced(script)),
        frozenset(_before_and(script) if hidden and "&&" in text else ()),
    )


def _before_and(script: Block) -> Iterator[Culprit]:
    for statement, _ in statements_in(script):
        for pipeline, operator in zip(statement.pipelines, statement.operators, strict=False):
            if operator == "&&" and (program := _fallible(pipeline[-1])):
                yield Culprit(statement.line, program)


def _statements(block: Block, *, functions: bool) -> Iterator[Statement]:
    """In the order written, with those in assignments such as x=$(a | b)."""
    for statement in block:
        yield statement
        for command in statement.commands:
            inner = command.bodies if command.arguments else command.bodies + command.substitutions
            for body in inner if functions or command.kind != "function" else ():
                yield from _statements(body, functions=functions)


def _may_set(statement: Statement, option: str) -> bool:
    """Turning it off counts too, since that is deliberate. A sourced file may do anything."""
    return any(
        command.program in ("source", ".")
        or (command.program == "set" and option in read_options(command.arguments[1:])[0])
        or (command.program == "shopt" and option in command.words)
        or (command.program == "trap" and option == "errexit" and "ERR" in command.words)
        for command in statement.commands
    )


def _unguarded_pipes(script: Block, tested: dict[str, int]) -> Iterator[Culprit]:
    everything = [command for statement, _ in statements_in(script) for command in statement.commands]
    if any("PIPESTATUS" in command.variables for command in everything):
        return
    # A function may be called long after it is defined, so its pipes count only if the option is never set.
    is_set = any(_may_set(statement, "pipefail") for statement in _statements(script, functions=True))
    checked = _tested_answers(script, tested)
    for statement in _statements(script, functions=not is_set):
        if _may_set(statement, "pipefail"):
            break
        for command in statement.commands:
            if _is_result_tested(command, statement, tested):
                checked.update(
                    id(each) for block in command.substitutions for each, _ in statements_in(block)
                )
        for index, pipeline in enumerate(() if id(statement) in checked else statement.pipelines):
            if not _is_deliberate(statement, index) and (program := _lost_in(pipeline)):
                yield Culprit(statement.line, program)


def _tested_answers(script: Block, tested: dict[str, int]) -> set[int]:
    """The ids of the last statements of functions that are only ever called as `x=$(ask)`, to test x."""
    functions = {
        command.words[0]: command.bodies[0][-1]
        for statement in script
        for command in statement.commands
        if command.kind == "function" and command.bodies and command.bodies[0]
    }
    steps = [(each, step) for step, _ in statements_in(script if functions else ()) for each in step.commands]
    asked = {
        id(inner)
        for command, step in steps
        if _is_result_tested(command, step, tested)
        for block in command.substitutions
        for inner in block
    }
    otherwise = {command.program for command, step in steps if id(step) not in asked}
    only_asked = {command.program for command, _ in steps} - otherwise
    return {id(last) for name, last in functions.items() if name in only_asked and _is_the_answer(last)}


def _is_the_answer(statement: Statement) -> bool:
    """It is one pipe, which prints what it has picked out."""
    end = statement.commands[-1]
    return not (statement.operators or end.redirects) and end.program in _FILTERS


def _asked_pipes(script: Block) -> Iterator[Culprit]:
    everything = list(statements_in(script))
    for statement, _ in everything:
        if _may_set(statement, "pipefail") or any(
            "PIPESTATUS" in each.variables for each in statement.commands
        ):
            return
    for statement in (each for each, is_condition in everything if is_condition):
        for index, pipeline in enumerate(statement.pipelines):
            if not _is_deliberate(statement, index) and (program := _lost_in(pipeline)):
                yield Culprit(statement.line, program)


def _hidden_by_the_last_loop(script: Block) -> Iterator[Culprit]:
    if any(_may_set(each, "errexit") for each in _statements(script, functions=True)):
        return
    loops = (each for last in script[-1:] for each in last.commands[-1:] if each.kind in ("for", "while"))
    for step in (step for loop in loops for body in loop.bodies for step in body[-1:]):
        if program := _unhandled(step):
            yield Culprit(step.line, program)


def _only_announced(block: Block) -> Iterator[Culprit]:
    for statement, following in zip_longest(block, block[1:]):
        is_announced = statement.operators == ("&&",) and statement.commands[-1].program in ("echo", "printf")
        if is_announced and following and not (following.reads_status or statement.commands[-1].redirects):
            yield from (Culprit(statement.line, each.program) for each in statement.pipelines[0])
        for command in (each for each in statement.commands if each.kind != "function"):
            for body in command.bodies:
                yield from _only_announced(body)


def _is_result_tested(command: Command, statement: Statement, tested: dict[str, int]) -> bool:
    """`x=$(work)`, where a later decision depends on x."""
    return bool(command.substitutions) and tested.get(assigned_by(command), 0) >= statement.line


def _is_deliberate(statement: Statement, index: int) -> bool:
    """`a | b || true` gives up on the status, and `a | grep -q x` asks only about the last stage."""
    *earlier, last = statement.pipelines[index]
    is_question = last.program == "grep" and any(re.fullmatch(r"-\w*q\w*", word) for word in last.words)
    gives_up = statement.operators[-1:] == ("||",) and statement.pipelines[-1][0].program in ("true", ":")
    has_fallback = last.program == "grep" and statement.operators[index : index + 1] == ("||",)
    return is_question or gives_up or has_fallback or _needs_input(last, earlier)


def _needs_input(command: Command, earlier: list[Command]) -> bool:
    """It fails in the place of a stage that gave it nothing."""
    words, line = command.arguments, " ".join(command.arguments)
    if command.program == "xargs":  # it runs its command once all the same
        is_skipped = any(re.match(r"-[0t]*[rIi]|--no-run|--replace", word) for word in words)
        needs_a_name = r" (?:(?:kubectl|oc) .*delete|rm(?! -\w*f))\b(?!.*ignore-not)| --[-a-z]+-(?:id|name)$"
        return not is_skipped and bool(re.search(needs_a_name, line))
    if command.program in ("gunzip", "zcat"):
        return True
    if command.program == "tar":  # but another tar sends a sound archive though it could not read a file
        unpacks = re.match(r"tar (?:-?[a-z]*x|(?:.* )?(?:-[a-z]*x|--extract))", line[:500])
        return bool(unpacks) and not any("tar" in each.words for each in earlier)
    return bool(re.match(r"(?:kubectl|oc) (?:.* )?(?:apply|create) .*-f ?-(?: |$)|pg_restore ", line[:500]))


def _lost_in(pipeline: tuple[Command, ...]) -> str | None:
    for index, command in enumerate(pipeline[:-1]):
        is_literal = command.words == ("cat",)  # it passes on a here-document
        if not is_literal and not (index and command.program in _FILTERS) and (program := _fallible(command)):
            return program
    return None


def _fallible(command: Command) -> str | None:
    """The first program in it whose failure matters."""
    if program := command.program:
        program = program if program == "exec" else unwrapped(command.arguments)[0].rpartition("/")[2]
        return None if program in _HARMLESS else program
    blocks = () if command.kind == "function" else command.bodies + command.substitutions
    return next(filter(None, (_unhandled(statement) for block in blocks for statement in block)), None)


def _unhandled(statement: Statement) -> str | None:
    if (
        statement.is_background
        or "||" in statement.operators
        or statement.pipelines[-1][-1].program in _LEAVES
    ):
        return None
    programs = (_lost_in(pipeline) or _fallible(pipeline[-1]) for pipeline in statement.pipelines)
    return next(filter(None, programs), None)


def _hidden_failures(script: Block, tested: dict[str, int]) -> Iterator[Culprit]:
    functions = [
        command for statement in script for command in statement.commands if command.kind == "function"
    ]
    own_functions = {each.words[0] for each in functions}
    checks = {
        each.words[0] for each in functions if any(body[:1] and body[0].reads_status for body in each.bodies)
    }
    guard = next((found for found in _statements(script, functions=True) if _may_set(found, "errexit")), None)
    for culprit in _not_last(script, tested, checks, is_last=True):
        if culprit.program not in own_functions and not (guard and guard.line <= culprit.line):
            yield culprit


def _not_last(block: Block, tested: dict[str, int], checks: set[str], *, is_last: bool) -> Iterator[Culprit]:
    """Commands whose status is overwritten before anything reads it, as the functions in `checks` do."""
    last = block[-1].pipelines[0][0].words if block else ()
    if last[:1] == ("exit",) and last[1:] not in ((), ("0",), ("$?",)):
        return  # it fails anyway, or keeps the status itself
    if is_last and block and block[-1].pipelines[-1][-1].program.startswith("-"):
        return  # an option on a line of its own, which is no command
    for index, statement in enumerate(block):
        following = block[index + 1] if index + 1 < len(block) else None
        is_read = (
            is_last if following is None else _acts_on_status(following) or _takes_status(following, checks)
        )
        command, *others = statement.commands
        if command.bodies and not others and not statement.is_background:
            for body in command.bodies if command.kind != "function" else ():
                yield from _not_last(body, tested, checks, is_last=is_read)
        elif (
            not is_read
            and not _is_result_tested(command, statement, tested)
            and (program := _unhandled(statement))
        ):
            yield Culprit(statement.line, program)


def _acts_on_status(statement: Statement) -> bool:
    """It reads `$?`, and does more with it than choose what to print."""
    if not statement.reads_status:
        return False
    commands = [command for each, _ in statements_in((statement,)) for command in each.commands]
    return (
        any(command.kind == "test" or command.program in ("[", "test") for command in statement.commands)
        or any(target != "2" for command in commands for _, target in command.redirects)
        or any(command.kind == "simple" and command.program not in _ONLY_TELL for command in commands)
    )


def _takes_status(statement: Statement, checks: set[str]) -> bool:
    first = statement.pipelines[0][0]
    return first.words == ("exit",) or first.program in checks


def _endless_loop(script: Block) -> int | None:
    """One that the script is sure to reach, and that nothing in the script can end."""
    programs = (command.program for each, _ in statements_in(script) for command in each.commands)
    for statement in (each for each in script if not each.is_background and "||" not in each.operators):
        for loop in (pipeline[0] for pipeline in statement.pipelines if len(pipeline) == 1):
            is_always = loop.kind in _ALWAYS and re.fullmatch(_ALWAYS[loop.kind], _condition(loop))
            if is_always and not _may_leave(loop, 0):
                ends = {"exit", "kill", "pkill", "killall", "eval", "source", "."}
                return statement.line if ends.isdisjoint(programs) else None
    return None


def _waits_on_itself(loop: Command) -> bool:
    """`while [ $(redis-cli LASTSAVE) = $(redis-cli LASTSAVE) ]`, with no other way out."""
    if loop.kind != "while" or not re.fullmatch(r"\[ \$ (?:==?|-eq) \$ \]", _condition(loop)):
        return False
    asked = loop.conditions[0][0].commands[0].substitutions
    steps = {command.program for body in loop.bodies for each in body for command in each.commands}
    return len(asked) == 2 and asked[0] == asked[1] and steps <= {"sleep", "echo"}


def _may_leave(command: Command, depth: int) -> bool:
    """Whether it can end the outermost of the `depth` loops around it."""
    if command.program == "break":
        levels = "".join(command.words[1:]) or "1"
        return not levels.isdigit() or int(levels[:9]) >= depth
    depth += command.kind in (*_ALWAYS, "for", "select")
    inner = (
        each for block in command.bodies + command.conditions for step in block for each in step.commands
    )
    return command.program in ("return", "exec") or any(_may_leave(each, depth) for each in inner)


def _condition(loop: Command) -> str:
    commands = (command for block in loop.conditions for each in block for command in each.commands)
    return "; ".join(" ".join(command.words) for command in commands)


def _swallows_sigterm(script: Block) -> bool:
    commands = [command for found in _statements(script, functions=True) for command in found.commands]
    for command in commands:
        signals = (word.upper().removeprefix("SIG") for word in command.words[2:])
        if command.program == "trap" and not {"TERM", "15"}.isdisjoint(signals):
            return False
        if command.program in ("source", ".") or (command.program == "exec" and len(command.arguments) > 1):
            return False
    # Shells replace themselves with a lone command.
    return len(commands) > 1 and any(_fallible(command) or command.program == "sleep" for command in commands)


def _discarded(script: Block) -> tuple[Culprit, Discard] | None:
    working = (at for at in reversed(range(len(script))) if any(map(_does_work, script[at].commands)))
    places = list(islice(working, 2))
    if not places or any(each.reads_status for each in script):
        return None
    statement, first = script[places[0]], script[places[0]].pipelines[0][0]
    before = [command.arguments for each in script[: places[0]] for command in each.commands]
    after = [command for each in script[places[0] + 1 :] for command in each.commands]
    program = _fallible(first)
    if (
        not program
        or program in ("grep", "rm", "command", "which")
        or first.bodies
        or any(map(_can_fail, after))
    ):
        return None
    fallback, is_only = statement.pipelines[-1][-1], len(places) == 1
    how: Discard
    if statement.is_background:  # `wait` with no argument succeeds whatever its children did
        how = "background"
    elif is_only and statement.operators[-1:] == ("||",) and not _can_fail(fallback):
        how = "fallback"
    elif after and set(statement.operators) == {"&&"} and fallback.program not in _LEAVES:
        how = "and-list"
    elif is_only and after and ("set", "+e") in before and not statement.operators:
        how = "errexit-off"
    elif any(words[:2] == ("trap", "exit 0") and {"EXIT", "0"} & set(words) for words in before):
        how = "trap"
    else:
        return None
    return Culprit(statement.line, program), how


def _does_work(command: Command) -> bool:
    inner = (each for body in command.bodies for statement in body for each in statement.commands)
    is_exec = command.program == "exec" and len(command.arguments) > 1
    return is_exec or any(map(_does_work, inner)) or (command.program != "wait" and bool(_fallible(command)))


def _can_fail(command: Command) -> bool:
    """Whether a command that does no work can still end the script with a failure."""
    if command.kind == "{":
        return any(_can_fail(each) for statement in command.bodies[0] for each in statement.commands)
    words = command.arguments
    if command.kind == "simple" and not words:  # an assignment, as after the bare `&` of a URL
        return bool(command.substitutions or command.redirects)
    return not (
        (words and words[0] in ("true", ":", "echo", "printf", "date", "sleep"))
        or words in (("exit", "0"), ("wait",))
    )
