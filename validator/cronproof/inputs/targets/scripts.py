"""What a repository's scripts and pipelines hand to helm and kubectl, read from their text alone."""

import os
import re

from cronproof.support.lazy_regex import lazy_regex

_PATH = r"""[ =]+["']?((?:\$\{\{.*?\}\}|[^\s"';])+)"""
_SET_FLAG = lazy_regex(r"""--set(?:-[a-z]+)?[ =]+["']?([^\s]+)""")
_SET_KEY = lazy_regex(r"""(?:^|,)([-\w.]+)["']?=""")
_VALUES_FLAG = lazy_regex(rf"(?:\s-f|--values){_PATH}")
_APPLIED = lazy_regex(
    rf"\bapply\b[^\n|]{{0,200}}\s(?:-k|--kustomize){_PATH}"
    rf"|kustomize(?: build)?{_PATH}.{{0,200}}\|.{{0,200}}apply"
)
_VARIABLE = lazy_regex(r"\$\{\{.*?\}\}|\$\{.*?\}|\$\(.*?\)|\{\{.*?\}\}|\$\w+")


class Scripts:
    """Each path is a pattern for its end, with `*` for a variable."""

    def __init__(self) -> None:
        self.set_keys: set[str] = set()  # of `helm --set`
        self.values_files: set[tuple[str, ...]] = set()  # of each helm command, in their order
        self.kustomizations: set[str] = set()  # the folders of `kubectl apply -k`

    def add(self, data: bytes) -> None:
        if not (b"helm " in data or b" apply " in data or b"--set" in data):
            return
        text = re.sub(r"\\\r?\n", " ", os.fsdecode(data))
        self.set_keys.update(key for flag in _SET_FLAG.findall(text) for key in _SET_KEY.findall(flag))
        self.kustomizations.update(_pattern("".join(each)) for each in _APPLIED.findall(text))
        for command in text.split("helm ")[1:]:
            self.values_files.add(tuple(map(_pattern, _VALUES_FLAG.findall(command))))


def _pattern(path: str) -> str:
    return re.sub(r"^(?:(?:\*+|\.*)/)+(?=.)", "", _VARIABLE.sub("*", path).rstrip("/"))
