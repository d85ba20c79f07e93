"""Tell a secret from a setting, and keep secrets out of what is printed."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cronproof.schedule.zones import zone_names
from cronproof.support.lazy_regex import lazy_regex

MASK = "********"

_SECRET_WORD = (
    r"(?:PASSWORD|PASSWD|PASSPHRASE|(?:(?<![A-Z])|DB)PASS|_PWD|SECRET|TOKEN|CREDENTIALS?"
    r"|(?:API|PRIVATE|SECRET|SECRET_ACCESS|ENCRYPTION|SIGNING|MASTER|LICENSE|AUTH|ACCOUNT)_?KEY(?:_BASE)?)"
)
_SECRET_NAME = lazy_regex(
    rf"{_SECRET_WORD}(?:_?[0-9]+|_(?:PROD|PRODUCTION|STAGING|DEV|TEST|RO|RW|OLD|NEW))?$"
)
_SETTING_NAME = lazy_regex(r"(?:PULL|TLS|CERT|CA)_?SECRET$|^(?:MAX|MIN|NUM)_")
_URL_PASSWORD = lazy_regex(r"(?:://|^(?=[^@]*@(?:tcp|unix)\())[^/:@\s]{0,200}:([^@\s/]{1,500})@")
_DSN_PASSWORD = lazy_regex(r"(?i)(?:^|[ ;?&.-])(?:password|pwd)=(?![$<{%\s;&]|$)")
_NOT_A_SECRET = lazy_regex(
    r"(?i)\s*|true|false|yes|no|on|off|none|null|[0-9]{1,3}"
    r"|(?![A-Z0-9/+]{40}$)(?:\.{0,2}|~)(?:/[-\w.]+)+/?"  # a path, but not an AWS key that starts with /
    r"|[-\w./]+\.(?:json|ya?ml|pem|key|txt|p12)"
    r"|(?:[a-z][-+a-z0-9]*://|vault:|arn:|secret:|projects/|ssm:|ENC\[|<path:).*"  # a reference to a store
    r"|[-\w.]+@azurekeyvault.*|.*(?:\$[({]|\{\{).*|\$\w+"
)
_OBJECT_NAME = lazy_regex(
    r"[a-z]+(?:[-./][a-z]+)*[-./](?:secrets?|tls|certs?|creds|credentials|token|auth|keys?)"
)

# What is printed errs the other way: each pattern's first group stays, and the rest is masked.
_SCALAR = r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^']|'')*+'?|[^\s|>].*)"""
_BEFORE_A_SECRET = (
    r"""\bvalue["']?\s*:\s*""",
    rf"""{_SECRET_WORD}\w{{0,12}}=|{_SECRET_WORD}(?:KeyRef)?["']?\s*(?::\s+|(?<=["']):)""",
    r"""--[-a-z]{0,40}?(?:password|token|secret|api-key)["',\s]+|\b(?:bearer|basic)\s+""",
    r"""(?:mysql|mariadb|mongo|sshpass)[^|;&]{0,200}?[\s"']-p|redis-cli[^|;&]{0,200}?\s-a\s""",
    r"""[\s"'](?:-u|--user)[="',\s]+[^\s:"']{1,100}:""",
)
_MASKED = (
    *(f"({before}){_SCALAR}" for before in _BEFORE_A_SECRET),
    r"""(://[^/:@\s]{0,200}:|[\s"'][-\w]{1,100}:)[^@\s]{1,500}(?=@(?!sha[0-9]{3}:))""",
)
_KEYED_LINE = lazy_regex(r"""\s*(?:- )?["']?[-\w./]+["']?:(?:\s|$)""")
_NAME_LINE = lazy_regex(r"""[-\s]*"?name"?:\s*["']?([-\w.]+)""")
_OTHER_VALUE = lazy_regex(r"""^([-\s]*+(?!"?(?:name|key)\b)"?\w+"?:\s+)\S.*""")
_WORTH_MASKING = lazy_regex(
    r"value|pass|pwd|secret|token|credential|key|bearer|basic|-[apu]|@(?!sha[0-9]{3}:)"
)
_SECRET_OBJECT = lazy_regex(r"""kind["']?: *["']?Secret\b""")


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    words = re.sub(r"[-.]|(?<=[a-z])(?=[A-Z])", "_", name[-100:]).upper()
    return bool(_SECRET_NAME.search(words)) and not _SETTING_NAME.search(words)


def is_plain_secret(name: str, value: str) -> bool:
    if "@" in value and (url := _URL_PASSWORD.search(value)) and url[1][0] not in "$<{%*":
        return True
    if "=" in value and _DSN_PASSWORD.search(value):
        return True
    if not is_secret_name(name) or _NOT_A_SECRET.fullmatch(value[:1000]):
        return False
    return not (name.upper().endswith(("SECRET", "CREDENTIALS")) and _OBJECT_NAME.fullmatch(value[:300]))


def _has_secret_object(text: str) -> bool:
    """In a Secret, any line can hold one."""
    return bool(_SECRET_OBJECT.search(text))


def mask(line: str) -> str:
    """A source line with every `value:` and whatever else looks like a secret hidden."""
    if _WORTH_MASKING.search(line.casefold()):
        for pattern in _MASKED:
            line = re.sub(pattern, _masked, line, flags=re.IGNORECASE)
    return line


def mask_among(lines: Sequence[str], index: int, limit: int | None = None) -> str:
    """`mask`, and whatever key it has, the value beside a secret's `name:`, such as a misspelt `value`."""
    line = mask(lines[index][:limit].rstrip("\r\n"))
    for neighbour in (*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 2]):
        if "name" in neighbour and (named := _NAME_LINE.match(neighbour)) and is_secret_name(named[1]):
            return _OTHER_VALUE.sub(_masked, line)
    return line


def _masked(match: re.Match[str]) -> str:
    value = match[0][len(match[1]) :].partition(" #")[0].strip("\"', ")
    is_harmless = value in ("true", "false", "{") or value in zone_names()
    return match[0] if is_harmless else match[1] + MASK


def may_be_part_of_a_secret(line: str, text: str) -> bool:
    """For a line whose place is not known: without a key of its own, it may continue any value."""
    if _has_secret_object(text):
        return True
    if _KEYED_LINE.match(line) and not re.search(r"value: *[|>]", text):
        return False
    return bool(re.search(_SECRET_WORD, text, re.IGNORECASE))
