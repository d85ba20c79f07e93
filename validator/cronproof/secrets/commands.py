"""Credentials in a command line, or in text that may quote one."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from cronproof.secrets.names import (
    Credential,
    is_identifier_name,
    is_written_out,
    looks_like_a_key,
    merged,
    named,
    without_references,
)
from cronproof.secrets.patterns import in_text, is_assigned
from cronproof.secrets.programs import in_arguments, is_mixed
from cronproof.secrets.signs import is_ordinary, may_be_certain, may_hold_one
from cronproof.support.lazy_regex import lazy_regex

_MAX_NESTING = 4  # of scripts in scripts
_MOST_USES = 20  # of one variable
_STAND_IN = "stand1n"
_QUOTED = r"""(?:"((?:[^"\\\n]|\\.){0,2000}+)"|'([^'\n]{0,2000}+)')"""
_ROUGH_WORD = lazy_regex(rf"""(?:[^\s"'\[\]\\]++|\\"?|{_QUOTED})+""")
_SETTING = lazy_regex(r"(?s)(-[-\w.]+|[\w.]+(?==\S+$))=(?!.*[&;,][-\w.]+=)(.+)")
_COMMENT = lazy_regex(
    r"(?i)(?<!\S)#.{0,200}?\b(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|login|root|admin|cred\w*)\b.*"
)
_ASSIGNMENT = lazy_regex(r"""\b(\w+)=\\?["']?([^\s"'\\;$`]+)""")
_USE = lazy_regex(r"\$[{(]?(\w+)[})]?")
_QUOTE = lazy_regex(r"""\\?["']""")
_HEADER = lazy_regex(r"([-\w]+):(\S+)")
READS_A_PASSWORD = lazy_regex(
    r"-stdin\b|passphrase-fd|sudo -S|chpasswd|kinit|-pass stdin|\.pgpass|passwd-s3fs"
)
_WRITES_A_SECRETS_FILE = lazy_regex(
    r"(?i)>\s*\S*(?:pass|password|pwd?|key|secret|token|credentials)(?:\.txt)?\W*$"
)
_MAY_READ_A_PASSWORD = lazy_regex(r"\|[^|]*(?:\b(?:login|gpg|restic|borg)\b)|:\S+ *\| *base64")
_PIPED = lazy_regex(
    r"""(?:\b(?:echo|printf)(?: -n| ["']?%s\S*)? |<<< *)["']?(?:\S*:(?=\S+ *(?:>|\| *base64)))?([^\s"'|>]+)"""
)


def in_value(name: str, value: str, depth: int = 0, read_by: str = "") -> list[Credential]:
    """In a variable's or a setting's value. `read_by` is a command that may use the variable."""
    plain = without_references(value)
    if whole := named(name, plain):
        return [whole]
    may_be_used = "$" in read_by and not is_identifier_name(name) and named("password", plain)
    if may_be_used and _is_used_as_a_credential(name, read_by):
        return [Credential(0, len(value), name, False)]
    if is_ordinary(value):
        return []
    found = merged(in_free_text(plain, depth + 1) if " " in plain else in_text(plain))
    if is_identifier_name(name):
        return [each for each in found if each.is_certain or each.label != "token"]
    return found or [Credential(0, len(value), name[-60:], False)] * looks_like_a_key(plain)


@lru_cache(maxsize=1024)
def _is_used_as_a_credential(variable: str, command: str) -> bool:
    """As `P` is in `mysql -p$P`."""
    for use in islice((each for each in _USE.finditer(command) if each[1] == variable), _MOST_USES):
        before = command[max(use.start() - 150, 0) : use.start()].replace("\\\n", " ").rpartition("\n")[2]
        line = before + _STAND_IN + command[use.end() : use.end() + 50].partition("\n")[0]
        place = len(before), len(before) + len(_STAND_IN)
        if may_be_certain(line) and any(
            each.is_certain and each[:2] == place for each in in_free_text(line, 1)
        ):
            return True
    return False


def in_command(words: Sequence[str], depth: int = 0) -> Iterator[tuple[int, Credential]]:
    """By the index of the word. A word may be a script in its turn."""
    if is_ordinary(" ".join(words)):
        return
    plain = list(map(without_references, words))
    by_option = dict(in_arguments(plain))
    for index, word in enumerate(plain):
        found = list(_in_word(words[index], word, plain[index - 1] if index else "", depth))
        if (option := by_option.get(index)) and (option.is_certain or not found):
            found.insert(0, option)
        yield from (
            (index, each) for each in merged(found) if not is_assigned(word[each.start : each.end], word)
        )


def _in_word(written: str, word: str, before: str, depth: int) -> Iterator[Credential]:
    if not may_hold_one(written):
        return
    is_script = re.fullmatch(r"-[a-z]*c[a-z]{0,3}|eval|--command", before) or "\n" in word
    if is_script and depth < _MAX_NESTING and (found := in_nested_script(written, depth + 1)) is not None:
        yield from found
        for each in in_text(word):  # it may be SQL or Python, which the shell's grammar takes too
            if not any(each.start < other.end and other.start < each.end for other in found):
                yield each
        return
    setting = (_HEADER if before in ("-H", "--header") else _SETTING).fullmatch(word)
    if setting and (whole := named(setting[1], setting[2])):
        yield whole.shifted(setting.start(2))
    yield from in_free_text(word, depth + 1) if " " in word else in_text(word)


def in_nested_script(text: str, depth: int = 0) -> list[Credential] | None:
    """None if it does not parse."""
    from cronproof.secrets.scripts import in_script  # which most runs need not load

    found = in_script(text, depth)
    return None if found is None else [each.credential for each in found]


def in_free_text(text: str, depth: int = 0) -> Iterator[Credential]:
    """For what is not known to be shell, such as a log or a line of YAML. Words are split by their looks."""
    if not may_hold_one(text):
        return
    if '\\"' in text and depth < _MAX_NESTING:
        yield from _unescaped(text, depth + 1)
    for assignment in _ASSIGNMENT.finditer(text) if not depth and "$" in text else ():
        if _is_used_as_a_credential(assignment[1], text) and is_written_out(assignment[2]):
            yield Credential(*assignment.span(2), assignment[1], False)
    text = without_references(text)
    yield from in_text(text)
    for line in re.finditer(".+", text) if "echo" in text or "printf" in text or "<<<" in text else ():
        yield from (each.shifted(line.start()) for each in in_piped(line[0]))
    for comment in _COMMENT.finditer(text) if "#" in text else ():
        yield from (each.shifted(comment.start()) for each in _in_comment(comment[0]))
    if depth > _MAX_NESTING:
        return
    written = [each for each in _ROUGH_WORD.finditer(text) if _has_content(each[0])]
    for match in (each for each in written if " " in each[0]):
        for quoted in re.finditer(_QUOTED, match[0]):
            inside = in_free_text(quoted[0][1:-1].replace('\\"', ' "'), depth + 1)
            yield from (each.shifted(match.start() + quoted.start() + 1) for each in inside)
    for index, found in in_arguments([_QUOTE.sub("", each[0].removesuffix(",")) for each in written]):
        at = [each.start() for each in re.finditer(r"""\\?["']|(.)""", written[index][0]) if each[1]]
        yield found._replace(start=at[found.start], end=at[found.end - 1] + 1).shifted(written[index].start())


def _has_content(word: str) -> bool:
    """Unlike a list's dash, a continued line or empty quotes."""
    return word != "-" and bool(word.strip("\\\"',"))


def _unescaped(text: str, depth: int) -> Iterator[Credential]:
    """What a quoted string holds, as JSON and Go write one."""
    for quoted in re.finditer(_QUOTED, text):
        characters = list(re.finditer(r'\\(["\\])|(.)', quoted[1] or ""))
        inside = "".join(each[1] or each[2] for each in characters)
        for found in in_free_text(inside, depth) if '"' in inside else ():
            start, end = characters[found.start].start(), characters[found.end - 1].end()
            yield found._replace(start=start, end=end).shifted(quoted.start(1))


def _in_comment(comment: str) -> Iterator[Credential]:
    """In prose about a credential: what follows `password is`, and any word that mixes letters and digits."""
    stated = r"\b(?:pass(?:word|wd|phrase)?|pwd?|secret|token)(?: (?:is|was)(?= \S+$)| ?[:=]) *(\S+)"
    for match in re.finditer(
        rf"(?i){stated}|(?<![^\s:=/])((?=[^\s/]*[0-9])(?=[^\s/]*[a-z])[^\s/:=]{{6,}})", comment
    ):
        if is_written_out(match[group := match.lastindex or 0]):
            yield Credential(*match.span(group), "comment", False)


def in_piped(line: str) -> Iterator[Credential]:
    """As in `echo PASSWORD | docker login --password-stdin` or `echo db:5432:*:app:PASSWORD > .pgpass`."""
    for step in re.finditer(r"(?:[^&;]|&(?!&)){1,1000}", line):
        is_certain = bool(READS_A_PASSWORD.search(step[0]))
        match = _PIPED.search(step[0])
        if not (match and is_written_out(match[1]) and step[0][match.end() :].lstrip("\"' ")[:1] in "|>"):
            continue
        is_likely = _WRITES_A_SECRETS_FILE.search(step[0]) or _MAY_READ_A_PASSWORD.search(step[0])
        if is_certain or is_likely or (is_mixed(match[1]) and "." not in match[1]):
            yield Credential(*match.span(1), "password", is_certain).shifted(step.start())
