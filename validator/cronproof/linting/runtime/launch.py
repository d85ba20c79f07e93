"""What each container starts: its command line, its scripts, and the programs that those run."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from cronproof.linting.runtime.environment import Environment, environment_of, expanded
from cronproof.linting.runtime.facts import Image, programs_that_are
from cronproof.linting.runtime.files import File, Mount, absolute, file_in, mount_of
from cronproof.model.cronjob import Container, CronJob
from cronproof.model.unit import UnitView
from cronproof.shell import SHELLS, Script, read_options, script_of
from cronproof.shell.calls import Call, calls_in, interpreter_of, unwrapped
from cronproof.support.keypaths import KeyPath

if TYPE_CHECKING:
    from cronproof.shell.analysis import Verdict

_MAX_SCRIPTS = 10  # of one container, where mounted scripts run each other
_READ = r"\b(?:for|read(?: -\w+)*) ([\w ]{1,200})"


class Launch:
    def __init__(self, job: CronJob, container: Container, image: Image, unit: UnitView) -> None:
        self.job, self.container, self.image, self.unit = job, container, image, unit
        self.command: list[str] = container.spec.get("command", [])
        self.words: list[str] = self.command + container.spec.get("args", [])
        self.inline = script_of(container.spec, container.path)
        self.scripts: list[
            Script
        ] = []  # the inline one, then those that are mounted from a ConfigMap in view
        self._mentioned: dict[str, bool] = {}
        self.calls: list[Call] = []
        self.is_followed = bool(self.argv)  # `calls` holds all that the manifest has the container run
        if self.argv:
            self._add(Call(unwrapped(self.argv)))
        if self.inline and (self.command or self.image.entrypoint in ("", "none")):
            self._follow(self.inline)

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
        is_command = bool(words) and (self.inline or not re.match(r"-|\w+://|[\w.-]+[:/]", words[0]))
        return [image.fallback, *words] if image.fallback and words and not is_command else words

    @cached_property
    def values(self) -> dict[str, str]:
        """Those that hold throughout: the container's, and those that a script sets once."""
        times = Counter(name for call in self.calls for name in call.assigned)
        looped = {
            name for each in self.scripts for words in re.findall(_READ, each.text) for name in words.split()
        }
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
            *self.job.annotations,
            *(each.spec.get("image", "") for each in self.job.containers),
        )
        return any("openshift" in sign for sign in signs)

    def path_of(self, index: int) -> KeyPath:
        """Of one of `words`."""
        count = len(self.command)
        return (*self.container.path, *(("command", index) if index < count else ("args", index - count)))

    def place(self, call: Call) -> KeyPath:
        """Where a finding about a call goes."""
        if call.script:
            return call.script.path
        return self.path_of(0) if self.words else (*self.container.path, "image")

    def mount(self, path: str) -> Mount | None:
        whole = absolute(self.container, path)
        return mount_of(self.job, self.container, whole) if whole else None

    def file(self, path: str) -> File | None:
        mount = self.mount(path)
        return file_in(mount, self.unit) if mount and "$" not in path else None

    def calls_of(self, *programs: str) -> list[Call]:
        return [call for call in self.calls if call.program in programs]

    @property
    def is_alone(self) -> bool:
        """Whether the Pod's only ordinary container is this one."""
        return not self.container.is_init and len(self.job.pod.get("containers", ())) == 1

    @property
    def user(self) -> int | None:
        """As the manifest states it."""
        user = self.job.security_setting(self.container, "runAsUser")[1]
        return None if user is None else int(user)

    def runs_only(self, *groups: str) -> bool:
        """Whether all that it runs is known, and in these groups of `policies/programs.yaml`."""
        known = programs_that_are(*groups) | {"", ":", *SHELLS}
        shells = len(self.calls_of(*SHELLS))
        return (
            self.is_followed and shells <= len(self.scripts) and all(c.program in known for c in self.calls)
        )

    def mentions(self, pattern: str) -> bool:
        if pattern not in self._mentioned:
            texts = (*self.words, *(each.text for each in self.scripts))
            self._mentioned[pattern] = any(re.search(pattern, text) for text in texts)
        return self._mentioned[pattern]

    def text_of(self, script: Script) -> str:
        """As the shell gets it. A `$(NAME)` that the kubelet fills in is shown as `${NAME}`."""
        text = script.text.replace("$${", "${")  # Flux's escape, in a file that it has yet to apply
        if script.file or "$" not in text:
            return text
        return expanded(text, {name: f"${{{name}}}" for name in self.environment.variables})

    def verdicts(self) -> Iterator[tuple[Script, "Verdict"]]:
        from cronproof.shell.analysis import analyse

        scripts = self.scripts or filter(None, [self.inline])
        return ((script, analyse(script.text, script.options)) for script in scripts)

    def _follow(self, script: Script, caller: Call | None = None) -> None:
        self.scripts.append(script)
        calls = calls_in(self.text_of(script), not script.options.isdisjoint(("x", "xtrace")))
        self.is_followed &= calls is not None
        for call in calls or ():
            if caller:
                flags = ("is_tested", "is_conditional", "is_captured", "is_background")
                call = call._replace(**{flag: getattr(caller, flag) or getattr(call, flag) for flag in flags})
            self._add(call._replace(script=script))

    def _add(self, call: Call) -> None:
        self.calls.append(call)
        if "volumeMounts" in self.container.spec and len(self.scripts) < _MAX_SCRIPTS:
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
        return Script(self.place(call), file.text, shell, frozenset(options), is_pid_1, file.key)


def _filled_in(word: str, values: dict[str, str]) -> str:
    return re.sub(
        r"\$(?:\{(\w+)\}|\((\w+)\)|(\w+))", lambda match: values.get(match[match.lastindex or 0], "$"), word
    )
