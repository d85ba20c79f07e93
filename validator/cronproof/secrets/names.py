"""What a name and the look of a value say about whether it is a credential."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from cronproof.support.lazy_regex import lazy_regex

FILLED_IN = "\0"  # stands for what a shell, the kubelet or a template will put there


class Credential(NamedTuple):
    """Where in some text one is written."""

    start: int
    end: int
    label: str  # what it is given as, such as `--password`; never a part of the value
    is_certain: bool  # enough for a finding. One that is not is still hidden, and never copied

    def shifted(self, by: int) -> "Credential":
        return self._replace(start=self.start + by, end=self.end + by)


def merged(found: Iterable[Credential]) -> list[Credential]:
    """In order, with those that overlap as one, under the label of the surest."""
    result: list[Credential] = []
    for each in sorted(found, key=lambda each: (each.start, not each.is_certain)):
        if result and each.start < (last := result[-1]).end:
            surest = each if each.is_certain > last.is_certain else last
            result[-1] = surest._replace(start=last.start, end=max(last.end, each.end))
        elif each.end > each.start:
            result.append(each)
    return result


_SECRET_WORD = (
    r"(?:PASSWORD|PASSWD|PASSPHRASE|PASSCODE|(?<!BY)(?<!COM)(?<!ASK)(?<!OVER)(?<!MULTI)PASS"
    r"|(?:^|_|DB|BIND|ROOT|ADMIN|USER|SQL)PWD?|SECRET|TOKEN|CREDENTIALS?|(?:BASIC|CLI|HTTP)_?AUTH"
    r"|(?:API|PRIVATE|SECRET|SECRET_ACCESS|SHARED_ACCESS|ENCRYPTION|SIGNING|MASTER|LICENSE|AUTH|ACCOUNT)_?KEY(?:_BASE)?)"
)
_SECRET_NAME = lazy_regex(
    rf"{_SECRET_WORD}(?:_?[0-9]+|_(?:PROD|PRODUCTION|STAGING|DEV|TEST|RO|RW|OLD|NEW|VALUE|B64|BASE64))?$"
)
_DOUBTFUL_NAME = lazy_regex(
    r"(?:^|_)(?:KEYS?|ACCESSKEY|APPKEY|AUTH|AUTHORIZATION|PAT|PWD?|PSK|PIN|SIG|SIGNATURE|SALT|COOKIE|JWT|CREDS"
    r"|LOGIN|BEARER|SESSION|SESSIONID|HMAC|PASSWORT|SENHA|CONTRASENA|MDP|KEY_ID|SECRET_ID|MNEMONIC)(?:_?[0-9]+)?$"
)
_SETTING_NAME = lazy_regex(
    r"(?:PULL|TLS|CERT|CA|EXISTING|CREATE|USE)_?SECRET$|^(?:MAX|MIN|NUM|NO|ASK|SKIP|USE)_|PROXY_PASS$|CACHE_?BUST"
    r"|(?:SORT|PARTITION|PUBLIC|PUB|CACHE|OBJECT|PRIMARY|HASH|RANGE|ROUTING|TOPOLOGY|LABEL|ANNOTATION|LOCK|TAG"
    r"|PROJECT|GROUP|QUEUE|STATE|FILE|CONFIG|MAP|KMS|IDEMPOTENCY|PASSWORD|USERNAME|TOKEN|HOST|DATA)_?KEYS?$"
)
_ABOUT_A_SECRET = lazy_regex(
    r"(?:FILES?|PATH|DIR|NAMES?|NAMESPACES?|UR[LI]|ENDPOINT|HOST|IDS?|ARN|REF|TTL|TYPE|LENGTH|DAYS|SECONDS|ENV"
    r"|COMMAND|CMD|PREFIX|MODE|VERSION|REGION|USER|SHA\d*|CHECKSUM|DIGEST|COMMIT|REVISION|TAG|IMAGE|UUID|UID"
    r"|SELECTOR|LABELS|TEMPLATE|FINGERPRINT|HASH|BUCKET|CHANNEL|FORMAT|FIELD|PROVIDER|SOURCE|PUBLIC_?KEY|CERT|CERTIFICATE)$"
)
_NO_SECRET = lazy_regex(
    r"(?is)\W*|true|false|yes|no|on|off|none|null|nil|[0-9]{1,3}|x+|redacted|--?[a-z][-a-z]*"
    r"|%\(?\w*\)?s(?:\\[rn])*|f?(?:bearer|basic) ?|if|is|in|to|the|and|or|for|option|flag"
    r"|from[-_ ](?:file|env|vault|secret)|unused|unset|not[-_ ]?(?:used|set|needed)|placeholder|pass:"
    r"|(?![A-Z0-9/+]{40}$)(?:\.{0,2}|~|\0+)(?:/[-\w.\0*]+)+/?"  # a path, but no AWS key that starts with /
    r"|[-\w./\0]+\.(?:json|ya?ml|pem|key|txt|p12|crt|conf|gz|csv|sql)"
    r"|(?:[a-z][-+a-z0-9]*://|vault:|arn:|secret:|projects/|ssm:|env:|file:|ENC\[|@/).*"  # where one is kept
    r"|[-\w.]+@azurekeyvault.*|<[^<>]*>`?|__\w+__|\{[\w.]*\}[)},]*|([%@])\w+\1|#\{.*\}#?"
    r"|(?:your|replace|insert)[-_ ][-_ a-z]*|(?:change|replace)[-_]?me|changeit"
    r"|(?:self|this|args|config|settings)\.[a-z_]*(?:token|password|secret|key)"  # a program's own code
    r"|(?:dest|help|required|metavar)=.*"
)
_OBJECT_NAME = lazy_regex(
    r"[a-z0-9]+(?:[-./][a-z0-9]+)*[-./](?:secrets?|tls|certs?|certificate|creds|credentials|token|auth|keys?)"
)
_DNS_NAME = lazy_regex(r"[a-z]+[0-9]?(?:[-./](?:[a-z]+[0-9]?|k8s))+")  # of words, unlike a UUID
_OF_A_STORE = lazy_regex(r"(?:^|_)(?:GSM|SSM|ASM|KEY_?VAULT|SECRETS?_?MANAGER)_(?:\w+_)?SECRET$")
_WORDS = lazy_regex(
    r"[a-z]+(?:[-_./: ,](?![a-z]+[0-9]{2})[a-z0-9]{1,12})*"
    r"|[A-Z]+[0-9]?(?:_[A-Z]+[0-9]?)+|(?:[A-Z]?[a-z]{2,})+"
)
_IDENTIFIER = lazy_regex(
    r"(?:[A-Z]?[a-z]{2,}+|[A-Z]{1,2}[0-9]s?(?=[A-Z]|$)|(?:(?<![A-Z])[A-Z]{2,5}|V|v)(?![a-z])"
    r"|(?<=[A-Z])[0-9]{1,3}|64|256)++"
)
_PASSWORD = lazy_regex(r"(?=.*[A-Z!@#^&])(?=.*[a-z])(?=.*[0-9])(?!-)[-\w!@#^&*+$=]{8,}")
_RUN = lazy_regex(r"[A-Za-z0-9]{16,}")
_REFERENCE = lazy_regex(
    r"\$\{\w+:?[-=][^}]|(\$?\$\([-\w.]+\)|\$?\$\(|\$?\{\{.{0,200}?\}\}|\$?\$\{[^{}]{0,200}\}"
    r"""|(?:(?<![^-\s"'=:/@,(?&.\\])|(?<=\s-\w))\$\$?(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[0-9])(?![\w$])|\*{8})"""
)


def without_references(text: str) -> str:
    """Of the same length, with FILLED_IN for `$NAME`, `$(NAME)`, `{{ name }}` and the like."""
    if "$" not in text and "{{" not in text and "**" not in text:
        return text
    return _REFERENCE.sub(lambda match: FILLED_IN * len(match[0]) if match[1] else match[0], text)


@lru_cache(maxsize=4096)
def _spelt(name: str) -> str:
    return re.sub(r"[-. ]|(?<=[a-z])(?=[A-Z])", "_", name.strip("-. ")[-100:]).upper()


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    is_setting = name == "PWD" or _SETTING_NAME.search(_spelt(name))  # the shell's working folder
    return not is_setting and bool(_SECRET_NAME.search(_spelt(name)))


def is_identifier_name(name: str) -> bool:
    """Such as TENANT_ID or GIT_SHA, whose value looks random and is no secret."""
    return bool(_ABOUT_A_SECRET.search(_spelt(name)))


@lru_cache(maxsize=4096)
def may_be_secret_name(name: str) -> bool:
    words = _spelt(name)
    if _SETTING_NAME.search(words):
        return False
    return bool(_DOUBTFUL_NAME.search(words) or (_mentions_one(words) and not is_identifier_name(name)))


def _mentions_one(words: str) -> bool:
    return bool(re.search(f"{_SECRET_WORD}(?![A-Z])", words))


def is_written_out(value: str) -> bool:
    """False for a switch, a path, a placeholder, or what is filled in later."""
    if _NO_SECRET.fullmatch(value[:1000]):
        return False
    return FILLED_IN not in value or any(
        looks_like_a_password(part) or re.search(r"[A-Za-z][0-9]{2}|[0-9][A-Za-z]{2}", part)
        for part in value.split(FILLED_IN)
        if part and not _WORDS.fullmatch(part.strip("-_./:"))
    )


def named(name: str, value: str) -> Credential | None:
    """The whole of the value, if its name says that it is a credential."""
    if not (is_secret_name(name) or may_be_secret_name(name)) or not is_written_out(value):
        return None
    words = _spelt(name)
    may_be_a_word = words.endswith("_KEY") or name == "secret_id"  # Vault's; AWS's `--secret-id` is a name
    if is_secret_name(name):
        if words.endswith(("SECRET", "CREDENTIALS")) and _OBJECT_NAME.fullmatch(value[:300]):
            return None
        if words.endswith("SECRET_KEY") and value in ("token", "password", "key", "value"):
            return None  # which entry of a Secret to read
        is_option = name.startswith("-") and words.endswith("_SECRET")
        is_in_a_store = _OF_A_STORE.search(words) or (
            "/" in value and words.endswith(("SECRET", "SECRET_KEY"))
        )
        takes_a_name = (words == "SECRET" or is_option or is_in_a_store) and "CLIENT" not in words
        may_name_one = takes_a_name and _DNS_NAME.fullmatch(value[:300])
        is_certain = not (may_name_one or FILLED_IN in value or value.startswith("$"))
    elif _WORDS.fullmatch(value[:300]) and not (may_be_a_word and value.isalpha()):
        return None
    elif words == "KEY" and not re.search(r"[A-Za-z][0-9]|[0-9][A-Za-z]|^[0-9]+$", value):
        return None  # Kubernetes' own word for a label or an entry
    else:
        is_key = words.endswith(("_KEY", "_PAT")) and not words.endswith("VERSION_KEY")  # a signed version
        is_certain = is_key and has_random_run(value)
    return Credential(0, len(value), name.strip()[-60:], is_certain)


def looks_like_a_password(word: str) -> bool:
    """Such as `Sup3rS3cret` or `tr0ub&dor`, and not `S3BackupJob`, `20240131T0200Z` or a file's name."""
    return bool(_PASSWORD.fullmatch(word)) and not (
        _IDENTIFIER.fullmatch(word) or re.search(r"=[^=]|[-_].*[-_]", word)
    )


@lru_cache(maxsize=4096)
def looks_like_a_key(word: str) -> bool:
    """Or like a password. 40 and 64 hexadecimal digits are taken for a commit and a digest."""
    if len(word) < 8:
        return False
    word = re.sub("^(?:key|token|tok|api|sk|secret)[-_]", "", word)
    is_random = (
        word.isalnum() and has_random_run(word) and not re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", word)
    )
    return len(word) >= 8 and (is_random or looks_like_a_password(word))


def has_random_run(text: str) -> bool:
    return any(_is_random(run) for run in _RUN.findall(text))


def _is_random(run: str) -> bool:
    if run.isdigit() or _IDENTIFIER.fullmatch(run):
        return False
    if run.isalpha():
        return len(re.findall("[a-z][A-Z]", run)) * 5 >= len(run)
    return not re.fullmatch(r"[a-z]+[0-9]+|[0-9T]+Z?", run)
