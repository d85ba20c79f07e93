"""Every program that a script runs, in the order written, with what surrounds it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cronproof.shell import SHELLS, Script, read_options
from cronproof.shell.options import Arguments, parse_arguments
from cronproof.shell.syntax import ASSIGNMENT, FOR_EVER, Block, Command, ShellError, assigned_by, parse_script


class Call(NamedTuple):
    words: tuple[str, ...]  # from the program on; empty for an assignment or a redirection alone
    program: str = ""  # the first of them, without its folder
    line: int = 0  # 0 outside a script
    assignments: tuple[tuple[str, str], ...] = ()
    variables: frozenset[str] = frozenset()  # those whose values are in its words
    redirects: tuple[tuple[str, str], ...] = ()
    is_tested: bool = False  # the script goes on if it fails: it is a condition, or `||` follows
    is_required: bool = False  # `|| exit 1` follows it
    is_asked: bool = False  # it is the condition of an `if`
    is_conditional: bool = False  # it may not run at all
    is_captured: bool = False  # its output goes to a pipe or a variable, or its function's may
    function: str = ""  # the one that it is written in
    given: tuple[tuple[str, ...], ...] = ()  # the arguments of each use of that function
    is_substituted: bool = False  # its output becomes a word of another command
    is_piped_to: bool = False
    is_background: bool = False
    is_traced: bool = False  # `set -x` is on
    is_bounded: bool = False  # `timeout` starts it
    kept_in: str = ""  # the variable that its output is assigned to
    piped_to: str = ""  # the next program of its pipeline
    fed_by: Command | None = None  # the stage before it
    script: Script | None = None
    valued: frozenset[str] = frozenset()  # the options of its program that take a value, where known

    @property
    def where(self) -> str:
        """For a message: nothing for the command line itself."""
        return f" on line {self.line} of {self.script.name}" if self.script else ""

    @property
    def file(self) -> str | None:
        """The file that it runs, itself or through a shell."""
        if self.program in (*SHELLS, ".", "source"):
            options, used = read_options(self.words[1:])
            if options.isdisjoint("cs") and self.words[1 + used :]:
                return self.words[1 + used]
        return self.words[0] if self.words and "/" in self.words[0] else None

    @property
    def assigned(self) -> list[str]:
        return [name for name, _ in self.assignments]

    @property
    def output_files(self) -> list[str]:
        return [target for operator, target in self.redirects if operator.lstrip("12&") in (">", ">>", ">|")]

    @property
    def all_words(self) -> set[str]:
        """With the targets of its redirections."""
        return {*self.words, *(target for _, target in self.redirects)}

    @property
    def is_logged(self) -> bool:
        """Whether what it prints reaches the Pod's log."""
        files = [target for operator, target in self.redirects if operator.lstrip("1&") in (">", ">>", ">|")]
        return not self.is_captured and all(file in ("/dev/stdout", "/dev/stderr") for file in files)

    @property
    def diverts_output(self) -> bool:
        """`exec >file`, but not `exec > >(tee)`, whose target is spelt `$`."""
        return self.words == ("exec",) and not self.is_logged and "$" not in self.output_files

    @property
    def is_fed(self) -> bool:
        """Whether it has any standard input."""
        return self.is_piped_to or any(operator.startswith("<") for operator, _ in self.redirects)

    @property
    def arguments(self) -> Arguments:
        return parse_arguments(self.words[1:], self.valued)

    @property
    def operands(self) -> tuple[str, ...]:
        return self.arguments.operands

    def has(self, *names: str) -> bool:
        """Whether it is given any of these options, alone or in a cluster such as `-fsS`."""
        return not self.arguments.options.keys().isdisjoint(names)

    def values(self, *names: str) -> list[str]:
        """Every value of these options, however it is attached."""
        if not self.has(*names):
            return []
        valued = self.valued.union(name for name in names if f"{name}?" not in self.valued)
        options = parse_arguments(self.words[1:], valued).options
        return [value for name in names for value in options.get(name, ())]

    def option(self, *names: str) -> str | None:
        """The value of the first of these options."""
        return next(iter(self.values(*names)), None)

    def as_used(self) -> list["Call"]:
        """Once for each use of its function, with that use's arguments, which its variables may hold."""
        uses = self.given if self.variables else ()
        return [self.with_words((*self.words, *arguments)) for arguments in uses] or [self]

    def with_words(self, words: tuple[str, ...]) -> "Call":
        return Call(words, words[0].rpartition("/")[2] if words else "", *self[2:])


def call_of(words: Sequence[str], around: Call | None = None) -> Call:
    """The program that these words run in the end."""
    call = (around or Call(())).with_words(inner := unwrapped(words))
    wrappers = [word.rpartition("/")[2] for word in words[: len(words) - len(inner)]]
    return call._replace(is_bounded=True) if "timeout" in wrappers else call


def unwrapped(words: Sequence[str]) -> tuple[str, ...]:
    """Without the programs that only start another, such as `timeout 60`."""
    start = 0
    while start < len(words) and (wrapper := words[start].rpartition("/")[2]) in _WRAPPERS:
        index = start + 1
        while index < len(words) and re.fullmatch(r"-.*|\w+=.*|[0-9.]+[smhd]?|TERM|KILL|INT", words[index]):
            index += 1 + (wrapper == "env" and words[index] in ("-u", "-C"))
        if index >= len(words):
            break
        start = index
    return tuple(words[start:])


def interpreter_of(text: str) -> tuple[str, ...]:
    """The words of a script's `#!` line."""
    return unwrapped(text[2:200].partition("\n")[0].split()) if text.startswith("#!") else ()


_WRAPPERS = {"exec", "env", "nice", "nohup", "timeout", "tini", "tini-static", "dumb-init", "catatonit"}
_FUNCTION_DEPTH = 3
_MAX_USES = 20  # so that the work stays linear
_Functions = dict[str, bool]  # by name, whether a caller may keep its output


@lru_cache(maxsize=256)
def calls_in(text: str, is_traced: bool) -> list[Call] | None:
    """None for a script that cannot be followed. Of its own functions, only the bodies count."""
    try:
        script = parse_script(text)
    except ShellError:
        return None
    functions: _Functions = {}
    calls = []
    for call in _with_uses(_settled_walk(script, functions), functions):
        if call.program == "set" and "x" in (letters := _trace_letters(call.words[1:])):
            is_traced = "+" not in letters and not call.is_conditional
        if not call.words or call.words[0] not in functions:
            calls.append(call._replace(is_traced=True) if is_traced else call)
    return calls


def _settled_walk(script: Block, functions: _Functions) -> list[Call]:
    """A function that is shown to print to the log may show the same of those that it calls."""
    calls = list(_walk(script, Call(()), functions))
    for _ in range(_FUNCTION_DEPTH):
        if not (logged := functions and _logged_functions(calls, functions)):
            break
        functions.update(dict.fromkeys(logged, False))
        calls = list(_walk(script, Call(()), functions))
    return calls


def _with_uses(calls: list[Call], functions: _Functions) -> list[Call]:
    """Each call in a function is told the different arguments that the function is given."""
    if not functions:
        return calls
    given: dict[str, dict[tuple[str, ...], None]] = {}
    for call in calls:
        if call.words and call.words[0] in functions:
            given.setdefault(call.words[0], {})[call.words[1:]] = None
    uses = {name: tuple(arguments)[:_MAX_USES] for name, arguments in given.items()}
    return [call._replace(given=uses[call.function]) if call.function in uses else call for call in calls]


def _logged_functions(calls: Sequence[Call], functions: _Functions) -> set[str]:
    """Those newly shown to print to the log: no use of one keeps its output or tests its status."""
    plain, other = set[str](), set[str]()
    is_diverted = False
    for call in (each for each in calls if each.words):
        is_diverted |= call.diverts_output
        has_descriptor = any(operator == ">&" and target != "2" for operator, target in call.redirects)
        is_plain = call.is_logged and not (call.is_tested or is_diverted or has_descriptor)
        (plain if is_plain else other).add(call.words[0])
        other.update(call.words[1:])  # as in `retry upload`, which may do either
    return {name for name in plain - other if functions.get(name)}


def _trace_letters(words: Sequence[str]) -> str:
    """The last option word that is about tracing, with `-o xtrace` spelt `-x`."""
    spelt = re.sub(r"o xtrace", "x", " ".join(words[: read_options(words)[1]]))
    return "".join(re.findall(r"(?<!\S)[-+][a-zA-Z]*x[a-zA-Z]*", spelt)[-1:])


def _walk(block: Block, around: Call, functions: _Functions) -> Iterator[Call]:
    for statement in block:
        last_or = "".join([word[0] for word in statement.operators]).rfind("|")
        gives_up = last_or >= 0 and not _exits_with_failure(statement.pipelines[-1][0])
        for index, pipeline in enumerate(statement.pipelines):
            for stage, command in enumerate(pipeline):
                here = around._replace(
                    line=statement.line,
                    is_tested=around.is_tested or (index <= last_or and gives_up),
                    is_required=index <= last_or and not gives_up,
                    is_conditional=around.is_conditional
                    or (index > 0 and _depends(statement.pipelines[: min(index, 8)], last_or)),
                    is_captured=around.is_captured or stage + 1 < len(pipeline),
                    is_piped_to=stage > 0 or around.is_piped_to,
                    fed_by=pipeline[stage - 1] if stage else None,
                    piped_to=_name(pipeline[stage + 1]) if stage + 1 < len(pipeline) else around.piped_to,
                    is_substituted=around.is_substituted and stage + 1 == len(pipeline),
                    is_background=around.is_background or statement.is_background,
                    redirects=around.redirects + command.redirects,
                )
                yield from _calls_of(command, here, functions)


def _name(command: Command) -> str:
    words = [word for word in command.words if not ASSIGNMENT.match(word)]
    return words[0].rpartition("/")[2] if words else command.kind


def _exits_with_failure(command: Command) -> bool:
    """`exit 1`, or a group that ends so."""
    if command.kind == "{" and command.bodies[0]:
        return _exits_with_failure(command.bodies[0][-1].pipelines[-1][0])
    return command.words[:1] == ("exit",) and command.words[1:] != ("0",)


def _depends(before: Sequence[Sequence[Command]], last_or: int) -> bool:
    """`prepare && work` is meant to run both; `[ -f x ] && work` and `work || alarm` are not."""
    is_question = any(each[-1].words[:1] in ((), ("[",), ("test",), ("command",)) for each in before)
    return last_or >= 0 or is_question


def _calls_of(command: Command, here: Call, functions: _Functions) -> Iterator[Call]:
    for block in command.substitutions:
        inner = here._replace(is_captured=True, is_substituted=True, is_piped_to=False, redirects=())
        yield from _walk(block, inner._replace(piped_to="", kept_in=assigned_by(command)), functions)
    for block in command.conditions:
        yield from _walk(block, here._replace(is_tested=True, is_asked=command.kind == "if"), functions)
    if command.kind == "function":
        may_be_kept = functions.setdefault(command.words[0], True)
        here = here._replace(function=command.words[0], is_captured=here.is_captured or may_be_kept)
    may_be_skipped = here.is_conditional or command.kind not in ("{", "(", "for", FOR_EVER)
    for block in command.bodies:
        yield from _walk(block, here._replace(is_conditional=may_be_skipped), functions)
    if command.kind in ("simple", "test"):
        words = command.arguments if command.kind == "simple" else ("test",)
        declares = words and words[0] in ("export", "local", "readonly", "declare", "env")
        leading = command.words if declares else command.words[: len(command.words) - len(words)]
        assignments = tuple([word.partition("=")[::2] for word in leading if "=" in word])
        if assignments or command.variables:
            here = here._replace(assignments=assignments, variables=command.variables)
        yield call_of(words, here)
