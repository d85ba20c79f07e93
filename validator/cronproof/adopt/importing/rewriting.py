"""What to write in place of a credential, so that the program receives the same text from a variable."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cronproof.adopt.importing.original import CannotImport
from cronproof.adopt.importing.settings import SLOT_VARIABLES
from cronproof.model.cronjob import Mapping
from cronproof.secrets import MASK
from cronproof.secrets.commands import in_free_text
from cronproof.secrets.names import FILLED_IN, Credential
from cronproof.secrets.scripts import InScript, in_script
from cronproof.secrets.words import COMMENT, HERE_DOCUMENT, VERBATIM, text_of


class Rewrite(NamedTuple):
    start: int
    end: int
    template: str  # with NAME for the variable's
    label: str
    value: str  # empty if it is only to be hidden


def has_references(text: str, container: Mapping) -> bool:
    """Whether the kubelet may put a variable's value into it."""
    names = {*SLOT_VARIABLES, *(variable["name"] for variable in container.get("env", ()))}
    written = filter(None, re.findall(r"\$\$|\$\(([-\w.]+)\)", text))
    return any(name in names or container.get("envFrom") for name in written)


def in_argument(text: str, credentials: Sequence[Credential], container: Mapping) -> list[Rewrite]:
    """The kubelet fills these in. Raises CannotImport."""
    rewrites = []
    for start, end, label, _ in credentials:
        if has_references(value := text[start:end], container):
            raise _refusal(label, "is partly a variable")
        _check_plain(label, value, text)
        rewrites.append(Rewrite(start, end, "$(NAME)", label, value.replace("$$", "$")))
    return rewrites


def in_shell_script(text: str, container: Mapping) -> list[Rewrite]:
    """The shell fills these in, so no value can be taken for code. Raises CannotImport."""
    offsets = [*(match.start() for match in re.finditer(r"(?s)\$\$|.", text)), len(text)]
    script = text.replace("$$", "$")  # as the kubelet hands it over
    if (found := in_script(script)) is None:
        for credential in in_free_text(script):
            raise _refusal(credential.label, "is in a script that we cannot parse")
    rewrites = []
    for each in found or ():
        rewrite = _expansion(each, script)
        start, end = offsets[rewrite.start], offsets[rewrite.end]
        if has_references(text[start:end], container):
            raise _refusal(rewrite.label, "is partly a variable")
        rewrites.append(rewrite._replace(start=start, end=end))
    return rewrites


def _expansion(found: InScript, script: str) -> Rewrite:
    (start, end, label, _), value = found.credential, text_of(found.characters)
    before, after = found.characters[0].quote, found.characters[-1].quote
    if before == COMMENT:
        return Rewrite(start, end, MASK, label, "")
    if VERBATIM in (before, after):
        raise _refusal(label, "is where the shell expands no variable")
    if FILLED_IN in value:
        raise _refusal(label, "is partly a variable")
    _check_plain(label, value, text_of(found.word))
    if before == after and before in ('"', HERE_DOCUMENT):
        return Rewrite(start, end, "${NAME}", label, value)
    # Leave the quotes that are open, and enter them again, unless that would give an empty pair.
    if before and not any(each.end == start for each in found.word) and script[start - 1] == before:
        start, before = start - 1, ""
    if after and script[end : end + 1] == after:
        end, after = end + 1, ""
    return Rewrite(start, end, f'{before}"${{NAME}}"{after}', label, value)


def _check_plain(label: str, value: str, word: str) -> None:
    """For a script inside an argument, the Secret would have to hold the inner quoting too."""
    if re.search(r"""["'\\]""", value) and re.search(r"\s", word.replace(value, "")):
        raise _refusal(label, "has quotes of its own inside a longer argument")


def _refusal(label: str, cause: str) -> CannotImport:
    return CannotImport(f"a credential ({label}) {cause}; put it in a variable, and import again")
