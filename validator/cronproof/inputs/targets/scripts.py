"""What a repository's scripts and pipelines prepare for helm, kubectl and Terraform, by their text alone."""

import os
import re
from collections.abc import Iterable

from cronproof.inputs.foreign import retired_folder
from cronproof.inputs.unrendered import ANY_IMAGE
from cronproof.support.lazy_regex import lazy_regex

_PATH = r"""[ =]+["']?((?:\$\{\{.*?\}\}|[^\s"';])+)"""
_SET_FLAG = lazy_regex(r"""--set(?:-[a-z]+)?[ =]+["']?([^\s]+)""")
_SET_KEY = lazy_regex(r"""(?:^|,)([-\w.]+)["']?=""")
_YQ_KEY = lazy_regex(r"""\byq [^\n'"]{0,80}["']\(?\.([-\w.]+)\)? *=[^=]""")
_FILE_FLAG = lazy_regex(rf"""(?:[\s"']-R?f|--values|--filename){_PATH}""")
_RECURSIVE_FLAG = lazy_regex(r"\s(?:-Rf?|--recursive)\b")
_BUILT = lazy_regex(
    rf"(?:\bapply\b[^\n|]{{0,200}}\s(?:-k|--kustomize)|kustomize(?: build)?(?: --\S+(?: Load\w+)?)*){_PATH}"
)
_ENTERED = lazy_regex(rf"(?:\bcd|\bpushd|\bworking[-_]directory:){_PATH}")
_MODULE_SOURCE = lazy_regex(r'(?m)^[ \t]*source *= *"(\.[^"]*)"')
_ITEM = lazy_regex(r"""(?:[-:,] |\[)["']?([\w.][-\w./]*)""")
_VARIABLE = lazy_regex(r"\$\{\{.*?\}\}|\$\{.*?\}|\$\(.*?\)|\{\{.*?\}\}|\$\w+")
_DEPLOYS = lazy_regex(rb"kube|k8s|helm|\boc ")
_SED = lazy_regex(r"""\bsed["',]*( +\S.*)""")
_SUBSTITUTED = lazy_regex(r"""(?<![\w/])s([/|#@!,+~:%;])((?:(?!\1)[^\n"']){3,80})\1""")
_IMAGE_SET = lazy_regex(r"\bset image ")
_TOKEN = lazy_regex(r"[^*]+[A-Z][^*]*|(?i:[^*]*placeholder[^*]*)|[{<%@_][^*]*[}>%@_]")  # no plain word
_WRITTEN = lazy_regex(r"""(?:(?<![-=])>|\s-o|\s--output|\btee|\bcp +\S+)[ =]*["']?([^\s"';|&)>]{0,200}\w)""")
_COMMENT_LINE = lazy_regex(r"(?m)^[ \t]*#.*")
# After a backslash, or before a flag in YAML's folded text.
_LINE_GOES_ON = lazy_regex(r"\\\n|\n[ \t]*(?=--?[a-z])")


class Scripts:
    """Each path is a pattern for its end, with `*` for a variable."""

    def __init__(self) -> None:
        self.set_keys: set[str] = set()  # of `helm --set`, and those that yq writes before helm runs
        self.values_files: set[str] = set()  # also those that reach helm through a variable
        self.helm_commands: set[tuple[str, ...]] = set()  # the values files of each, in their order
        self.kustomizations: set[str] = set()  # folders that are built and applied
        self.written: set[str] = set()  # files that are made before a build
        self._tokens: set[tuple[str, str]] = set()  # placeholders, each with the name of its file if known
        self._deployed: set[str] = set()  # manifests, charts, values and Terraform's modules
        self._trees: set[str] = set()  # folders that are applied with all below them

    def add(self, data: bytes) -> None:
        if b'module "' in data:
            self._deployed.update(map(_pattern, _MODULE_SOURCE.findall(os.fsdecode(data))))
        may_edit = b"sed " in data or b'"sed"' in data or b"set image " in data
        if b"kustomize" in data or b"apply -k" in data or (may_edit and _DEPLOYS.search(data)):
            self._add_preparations(_commands_in(os.fsdecode(data)))
        is_skaffold = b"apiVersion: skaffold/" in data
        if not (b"helm " in data or b" apply " in data or b"--set" in data or is_skaffold):
            return
        text = os.fsdecode(data).replace("\r\n", "\n")
        self.set_keys.update(key for flag in _SET_FLAG.findall(text) for key in _SET_KEY.findall(flag))
        self.set_keys.update(_YQ_KEY.findall(text) if "yq " in text and "helm " in text else ())
        self.values_files.update(_files_in(text) if "helm " in text else ())
        text = _commands_in(text)
        for command in _lines_after("helm ", text):
            self.helm_commands.add(files := _files_in(command))
            paths = (word.strip("\"'") for word in command.split() if "/" in word)
            self._deployed.update(files, map(_pattern, paths))
        for command in _lines_after(" apply", text):
            self._deployed.update(files := _files_in(command))
            self._trees.update(files if _RECURSIVE_FLAG.search(command) else ())
        self._deployed.update(map(_pattern, _ENTERED.findall(text)) if " apply " in text else ())
        if is_skaffold:
            self.kustomizations.update(map(_pattern, _ITEM.findall(text)))
        elif " apply " in text and (built := _BUILT.findall(text)):
            self.kustomizations.update(map(_pattern, built + _ENTERED.findall(text)))

    def _add_preparations(self, text: str) -> None:
        for line in _SED.findall(text):
            last = _pattern(line.split()[-1].strip("\"'],")).rpartition("/")[2]
            file = last if re.fullmatch(r"[-\w.]+\.[a-z]+", last) else ""
            words = (re.sub(r"\\[b<>]|\\(.)", r"\1", match[2]) for match in _SUBSTITUTED.finditer(line))
            tokens = (
                ANY_IMAGE if re.search(r"image: *\.\*", word) else word.rpartition(": ")[2] for word in words
            )
            self._tokens.update(
                (each, file) for each in tokens if each == ANY_IMAGE or _TOKEN.fullmatch(each)
            )
        self._tokens.update([(ANY_IMAGE, "")] if _IMAGE_SET.search(text) else ())
        self.written.update(map(_pattern, _WRITTEN.findall(text)))

    def tokens_in(self, files: Iterable[str]) -> frozenset[str]:
        """The placeholders that a script replaces in these files, or in one that it does not spell out."""
        names = {"", *(file.rpartition(os.sep)[2] for file in files)} if self._tokens else ()
        return frozenset(token for token, name in self._tokens if name in names)

    def retired_in_use(self) -> list[str]:
        """Patterns for the files that are deployed even where their folder is named as if out of use."""
        folders = {*map(retired_folder, self._deployed | self.kustomizations), *self._trees} - {""}
        return ["*" if each == "." else f"*/{each}/*" for each in folders]


def _commands_in(text: str) -> str:
    """Each on one line, without comments."""
    return _LINE_GOES_ON.sub(" ", _COMMENT_LINE.sub("", text.replace("\r\n", "\n")))


def _lines_after(word: str, text: str) -> list[str]:
    return [each.partition("\n")[0] for each in text.split(word)[1:]]


def _files_in(command: str) -> tuple[str, ...]:
    return tuple(map(_pattern, _FILE_FLAG.findall(command)))


def _pattern(path: str) -> str:
    return re.sub(r"^(?:(?:\*+|\.*)/)+(?=.)", "", _VARIABLE.sub("*", path).rstrip("/"))
