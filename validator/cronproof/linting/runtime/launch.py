"""What each container starts: its command line, its scripts, and the programs that those run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cronproof.linting.runtime.environment import (
    Environment,
    environment_of,
    expanded,
    may_come_from_elsewhere,
    references_in,
)
from cronproof.linting.runtime.facts import ImageFacts, programs_that_are, valued_options
from cronproof.linting.runtime.files import File, Mount, absolute, file_in, mount_of
from cronproof.model.cronjob import POD, Container, CronJob, Mapping
from cronproof.model.problems import Harm
from cronproof.model.unit import Member, UnitView
from cronproof.secrets import is_secret_name
from cronproof.shell import SHELLS, Script, read_options, script_of
from cronproof.shell.calls import Call, call_of, calls_in, interpreter_of
from cronproof.shell.variables import Variables, variables_in
from cronproof.support.keypaths import KeyPath

if TYPE_CHECKING:
    from cronproof.shell.analysis import ScriptFaults

_MAX_SCRIPTS = 10  # of one container, where mounted scripts run each other


class Launch:
    def __init__(self, job: CronJob, container: Container, image: ImageFacts, unit: UnitView) -> None:
        self.job, self.container, self.image, self.unit = job, container, image, unit
        self.command: list[str] = container.spec.get("command", [])
        self.words: list[str] = self.command + container.spec.get("args", [])
        inline = script_of(container.spec, container.path)
        self.inline = inline and inline._replace(code=self._expanded(inline.text))
        self.scripts: list[Script] = []  # the inline one, then those mounted from a ConfigMap in view
        self.unparsed: list[Script] = []  # those of them that the parser cannot follow
        self.calls: list[Call] = []
        self._by_program: dict[str, list[int]] = {}
        self._sees_config_maps = unit.has_any("ConfigMap")
        self._found_words: dict[str, bool] = {}
        self.is_followed = bool(self.argv)  # `calls` holds all that the manifest has the container run
        if self.argv:
            self._add(call_of(self.argv), {})
        if self.inline and (self.command or self.image.entrypoint in ("", "none")):
            self._follow(self.inline, self.calls[0] if self.calls else None)

    @cached_property
    def environment(self) -> Environment:
        return environment_of(self.container, self.unit)

    @cached_property
    def argv(self) -> list[str]:
        """From the program on. Empty where that is up to an entry point that is not known."""
        image, words = self.image, self.words
        if self.command or not (image.entrypoint or image.fallback):
            return self.command and words
        if image.entrypoint not in ("", "none"):
            return [image.entrypoint, *words]
        if not (words and image.fallback) or self.inline:
            return words
        # Some entry points also give their program whatever is not the name of a command.
        is_own = re.match(r"-|\w+://|\w[\w.-]*[:/]" if image.fallback in ("curl", "node") else "-", words[0])
        return [image.fallback, *words] if is_own else words

    @cached_property
    def variables(self) -> Variables:
        """Of all its scripts."""
        each = [variables_in(script.code) for script in self.scripts]
        named = frozenset(name for own in each for name in own.named)
        looped = frozenset(name for own in each for name in own.looped)
        otherwise = {name for own in each for name in own.named - own.only_expanded}
        read = {
            word for call in self.calls_of("read", "getopts", "mapfile", "readarray") for word in call.words
        }
        switched_on = frozenset(name for own in each for name in own.switched_on)
        return Variables(named, named - otherwise - read, looped | read, switched_on)

    @cached_property
    def filled_in(self) -> frozenset[str]:
        """The variables that the kubelet puts into the inline script, whatever quotes they are in."""
        return frozenset(
            match[1] for match in references_in(self.inline.text if self.inline else "") if match[1]
        )

    @cached_property
    def values(self) -> dict[str, str]:
        """Those that hold throughout: the container's, and those that a script sets once."""
        times = Counter(name for call in self.calls for name in call.assigned)
        looped = self.variables.looped
        known = self.environment.values
        values = {name: value for name, value in known.items() if name not in times and name not in looped}
        for call in self.calls:
            for name, value in call.assignments:
                if times[name] == 1 and name not in known and name not in looped:
                    values[name] = _filled_in(value, values)[:2000]
        return values

    def resolved(self, word: str) -> str:
        """With each variable's value in its place, or `$` where that is not known."""
        return _filled_in(word, self.values) if "$" in word else word

    @property
    def is_on_openshift(self) -> bool:
        """OpenShift gives each Pod a UID and an `fsGroup`."""
        signs = (
            self.job.namespace,
            self.unit.own.unit,
            *self.job.annotations,
            *self.job.annotations.values(),
            *(each.spec.get("image", "") for each in self.job.containers),
        )
        is_named = any("openshift" in sign.lower() for sign in signs)
        return is_named or bool(self.unit.look_up(_by_platform, "openshift"))

    def path_of(self, index: int) -> KeyPath:
        """Of one of `words`."""
        count = len(self.command)
        return (*self.container.path, *(("command", index) if index < count else ("args", index - count)))

    def place(self, call: Call) -> KeyPath:
        """Where a finding about a call goes."""
        if call.script:
            return call.script.path
        return self.path_of(0) if self.words else (*self.container.path, "image")

    @property
    def mount_paths(self) -> list[str]:
        return [mount.get("mountPath", "") for mount in self.container.spec.get("volumeMounts", ())]

    @property
    def volumes(self) -> dict[KeyPath, Mapping]:
        """Those that it mounts."""
        names = {mount.get("name") for mount in self.container.spec.get("volumeMounts", ())}
        listed = enumerate(self.job.pod.get("volumes", ()))
        return {(*POD, "volumes", index): volume for index, volume in listed if volume.get("name") in names}

    def mount(self, path: str) -> Mount | None:
        whole = absolute(self.container, path)
        return mount_of(self.job, self.container, whole) if whole else None

    def file(self, path: str) -> File | None:
        mount = None if "$" in path else self.mount(path)
        return file_in(mount, self.unit) if mount else None

    def calls_of(self, *programs: str) -> list[Call]:
        if self._by_program.keys().isdisjoint(programs):
            return []
        present = self._by_program.keys() & programs
        indexes = sorted(index for program in present for index in self._by_program[program])
        return [self.calls[index] for index in indexes]

    @property
    def is_alone(self) -> bool:
        """Whether the Pod's only ordinary container is this one."""
        return not self.container.is_init and len(self.job.pod.get("containers", ())) == 1

    @property
    def user(self) -> int | None:
        """As the manifest states it, or else the image."""
        user = self.job.security_setting(self.container, "runAsUser")[1]
        return int(self.image.user) if user is None and self.image.user.isdigit() else user and int(user)

    def runs_only(self, *groups: str, besides: Iterable[str] = ()) -> bool:
        """Whether all that it runs is known, and in these groups of `policies/programs.yaml`."""
        others = self._by_program.keys() - programs_that_are(*groups) - SHELLS - {"", ":", *besides}
        return self.is_followed and not others and len(self.calls_of(*SHELLS)) <= len(self.scripts)

    @property
    def image_harm(self) -> Harm | None:
        """For a finding that rests on a fact about the image: never an error, unless that has a source."""
        return None if self.image.is_checked else Harm.LIKELY_FAILURE

    def has_word(self, pattern: str) -> bool:
        """Whether any argument, assignment, redirection or here-document matches. Comments are no words."""
        if pattern not in self._found_words:
            self._found_words[pattern] = any(map(re.compile(pattern).search, self._all_words))
        return self._found_words[pattern]

    @cached_property
    def _all_words(self) -> set[str]:
        words = set(self.words)
        for call in self.calls:
            words.update(call.words, map("=".join, call.assignments), (file for _, file in call.redirects))
        return words - {self.inline.text} if self.inline and self.is_followed else words

    def faults(self) -> Iterator[tuple[Script, "ScriptFaults"]]:
        from cronproof.shell.analysis import analyse

        scripts = self.scripts or filter(None, [self.inline])
        return ((script, analyse(script.code, script.options)) for script in scripts)

    def _expanded(self, text: str) -> str:
        """As the kubelet does it. A value that the files do not show becomes `${NAME}`."""
        if "$" not in text:
            return text
        variables, is_whole = self.environment
        values = {}
        for name in filter(None, (match[1] for match in references_in(text))):
            value = variables[name].value if name in variables else None
            if value is not None and "$" not in value and not is_secret_name(name):
                values[name] = value
            elif name in variables or may_come_from_elsewhere(name, is_whole=is_whole):
                values[name] = f"${{{name}}}"
        return expanded(text, values)

    def _follow(self, script: Script, caller: Call | None) -> None:
        self.scripts.append(script)
        calls = calls_in(script.code, not script.options.isdisjoint(("x", "xtrace")))
        if calls is None:
            self.is_followed = False
            self.unparsed.append(script)
        flags = ("is_tested", "is_conditional", "is_captured", "is_background", "is_bounded")
        inherited: dict[str, Any] = {flag: True for flag in flags if caller and getattr(caller, flag)}
        for call in calls or ():
            self._add(call, {"script": script, **inherited})

    def _add(self, call: Call, surroundings: dict[str, Any]) -> None:
        self._by_program.setdefault(call.program, []).append(len(self.calls))
        self.calls.append(call := call._replace(valued=valued_options(call.program), **surroundings))
        if self._sees_config_maps and len(self.scripts) < _MAX_SCRIPTS:
            script = self._mounted_script(call)
            if script and all(script.file != other.file for other in self.scripts):
                self._follow(script, call)

    def _mounted_script(self, call: Call) -> Script | None:
        name, within = call.file, call.script
        file = self.file(name) if name else None
        if not (name and file and file.text):
            return None
        if call.program in (".", "source") and within:
            shell, options = within.shell, set(within.options)
            options |= read_options([word for each in self.calls_of("set") for word in each.words[1:]])[0]
        else:
            words = call.words if call.program in SHELLS else interpreter_of(file.text)
            words = words or ((within.shell,) if within else ())
            if not words or (shell := words[0].rpartition("/")[2]) not in SHELLS:
                return None
            options = read_options(words[1:])[0]
        is_pid_1 = within is None and bool(self.command) and call.words == tuple(self.words)
        code = file.text.replace("$${", "${")  # Flux's escape, in a file that it has yet to apply
        return Script(self.place(call), file.text, shell, frozenset(options), is_pid_1, file.key, code)


def _by_platform(unit: UnitView) -> Iterator[tuple[str, Member]]:
    """A Route, a policy that admits its router, or a Service that asks it for a certificate."""
    for kind in ("Route.route.openshift.io", "NetworkPolicy", "Service"):
        yield from (
            ("openshift", each) for each in unit.everywhere(kind) if "openshift.io" in str(each.manifest)
        )


def _filled_in(word: str, values: dict[str, str]) -> str:
    return re.sub(
        r"\$(?:\{(\w+)\}|\((\w+)\)|(\w+))", lambda match: values.get(match[match.lastindex or 0], "$"), word
    )
