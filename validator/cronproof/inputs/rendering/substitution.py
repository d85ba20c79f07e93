"""Flux's substitution of `${name}` in what kustomize built. Each document keeps its first line."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from cronproof.inputs.reading.stream import BrokenDocument, read_documents

# A default may hold further variables, here to a depth of three.
_VARIABLE = re.compile(r"\$\$|\$\{((?:\$\{(?:\$\{[^}]*+\}|[^}])*+\}|[^}]){0,5000}+)(\}?)")
_EXPRESSION = re.compile(r"(#(?=\w+\Z))?(\w+)(|(?:=|:[-=?+]).*|:.+|,,?|\^\^?|/.+/.*|[#%].*)", re.DOTALL)
_DISABLED = re.compile(r"""^    kustomize\.toolkit\.fluxcd\.io/substitute: ["']?disabled""", re.MULTILINE)
_SCRIPT = re.compile(r"([ -]*)(?:command|args):|()data:")


class Refusal(NamedTuple):
    """A variable for which Flux applies nothing of the Kustomization."""

    text: str
    line: int  # from 1
    is_unset: bool  # or else malformed


class Substitution:
    """A value of None is one that only the cluster knows. Unless `is_complete`, so is each missing one.

    `may_have_more` says that an optional source is not in view. Defaults then apply, but nothing is unset.
    """

    def __init__(
        self, values: Mapping[str, str | None], *, is_complete: bool, may_have_more: bool = False
    ) -> None:
        self.values, self.is_complete, self.may_have_more = values, is_complete, may_have_more
        self.unset: set[str] = set()  # those that Flux takes from a script; they are left for a rule to see
        self.refusals: list[Refusal] = []
        self.awaits_values = False
        self.fatal_blanks: list[Refusal] = []  # these leave a document that is not YAML
        self._cronjobs: list[str] = []

    def apply(self, text: str) -> str:
        parts, documents, line = re.split(r"(?m)^(?=---$)", text), [], 1
        self._cronjobs = [each for each in parts if "\nkind: CronJob\n" in each]
        for each in parts:
            known = len(self.refusals)
            result = each if "$" not in each or _DISABLED.search(each) else self._document(each, line)
            if blanks := [refusal for refusal in self.refusals[known:] if refusal.is_unset]:
                self.fatal_blanks += _at_fault(blanks, result, line)
            documents.append(result + "\n" * (each.count("\n") - result.count("\n")))
            line += each.count("\n")
        return "".join(documents)

    def _document(self, text: str, first_line: int) -> str:
        scripts = _script_lines(text)
        name = re.search(r"(?m)^  name: (.+)", text)
        users = "".join(each for each in self._cronjobs if name and name[1] in each)

        def replacement(match: re.Match[str]) -> str:
            line = text.count("\n", 0, match.start())
            return self._expanded(
                match, first_line + line, text + users if line in scripts else "", bool(users)
            )

        return _VARIABLE.sub(replacement, text)

    def _expanded(self, match: re.Match[str], line: int, script: str, is_of_cronjob: bool) -> str:
        """`script` is the objects that hold and run it, where the variable is in one."""
        if match[0] == "$$":
            return "$"
        if not match[2] or not (expression := _EXPRESSION.fullmatch(match[1])):
            self.refusals.append(Refusal(re.split(r"(?<=\w)[-\s]", match[0])[0][:40], line, False))
            return match[0]
        length, name, operation = expression.groups()
        default = re.fullmatch(r"(?s)(?:=|:[-=?+])(.*)", operation)  # Flux reads all four as `:-`
        is_known = self.is_complete and (bool(default) or not self.may_have_more)
        if name not in self.values and self.is_complete and script and _is_set_in(script, name):
            self.unset.add(name)
            if is_known and not (default or is_of_cronjob):  # in a CronJob, the rule says it
                self.refusals.append(Refusal(f"${{{name}}}", line, True))
            return match[0]
        if (value := self.values.get(name, "" if is_known else None)) is None:
            self.awaits_values = True
            return match[0]
        operation = _VARIABLE.sub(
            lambda inner: "$$" if inner[0] == "$$" else self._expanded(inner, line, script, is_of_cronjob),
            default[1] if default else operation,
        )
        if default:
            return value or operation
        if name not in self.values:
            self.refusals.append(Refusal(f"${{{name}}}", line, True))
            if script:
                self.unset.add(name)
                return match[0]
        return str(len(value)) if length else _changed(value, operation)


def _at_fault(blanks: list[Refusal], document: str, first_line: int) -> list[Refusal]:
    """The one nearest to the document's syntax error, if it has one."""
    broken = (each for each in read_documents(document, first_line) if isinstance(each, BrokenDocument))
    lines = [each.first_line + each.error.position[0] for each in broken]
    return [min(blanks, key=lambda blank: abs(blank.line - line)) for line in lines]


def _is_set_in(text: str, name: str) -> bool:
    """By a script or a container, other than from Flux's variable of that name."""
    if name.isdigit():
        return True
    if f"{name}=" not in text and f" {name}" not in text:  # many times as quick as the pattern
        return False
    from_flux = rf"""["']?\$\{{{name}\b"""
    assigned = rf"(?<![\w{{]){name}=(?!{from_flux})|\b(?:for|read(?: -\w+)*) (?:\w+ ){{0,20}}{name}\b"
    return bool(re.search(rf"{assigned}|- name: {name}\n(?! *value: {from_flux})", text))


def _script_lines(text: str) -> set[int]:
    found, script_column = set(), None
    for number, line in enumerate(text.split("\n")):
        column = len(line) - len(line.lstrip(" ")) + line.lstrip(" ").startswith("- ")
        if script_column is not None and line.strip() and column <= script_column:
            script_column = None
        if script_column is None and (key := _SCRIPT.match(line)):
            script_column = len(key[1] or "")
        if script_column is not None:
            found.add(number)
    return found


def _changed(value: str, operation: str) -> str:
    if part := re.fullmatch(r":(\d{1,9})(?::(\d{1,9}))?", operation):
        return value[int(part[1]) :][: int(part[2]) if part[2] else None]
    if swap := re.fullmatch(r"/([/#%]?)((?:\\.|[^/])+)/(.*)", operation):
        old, new = (re.sub(r"\\([/\\])", r"\1", each) for each in swap.groups()[1:])
        pattern = {"#": r"\A{}", "%": r"{}\Z"}.get(swap[1], "{}").format(re.escape(old))
        return re.sub(pattern, lambda _: new, value, count=0 if swap[1] == "/" else 1)
    if trim := re.fullmatch(r"(##?|%%?)(.*)", operation):
        for size in range(len(value), 0, -1) if len(trim[1]) == 2 else range(1, len(value) + 1):
            gone, kept = (value[:size], value[size:]) if trim[1][0] == "#" else (value[-size:], value[:-size])
            if fnmatchcase(gone, trim[2]):
                return kept
    cases = {
        "^^": value.upper(),
        ",,": value.lower(),
        "^": value[:1].upper() + value[1:],
        ",": value[:1].lower() + value[1:],
    }
    return cases.get(operation, value)
