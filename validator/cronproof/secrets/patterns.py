"""Credentials that show by their form, in text of any kind."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from cronproof.secrets.names import (
    FILLED_IN,
    Credential,
    has_random_run,
    is_written_out,
    looks_like_a_key,
    looks_like_a_password,
    may_be_secret_name,
    named,
)
from cronproof.support.lazy_regex import lazy_regex

# A separator ends a bare value only where something else follows it, since a password may hold one.
_BARE = r"""(?:[^\s"'`\\&;,]|\\(?![n"'\s])|[&;,](?![\s&;"']|$|[-\w.\[\]]+[= ]))"""
_VALUE = (
    r"""(?:\\"(?P<escaped>.{0,2000}?)\\"|"(?P<double>(?:[^"\\\n]|\\.)*+)"|"""
    rf"""''?(?P<single>[^'\n]+)'|["']?(?P<bare>{_BARE}{{1,2000}}+))"""
)
_SETTING = lazy_regex(
    r"""(?<![-\w.])(?P<name>[-\w.]{1,100}+)\]?"""
    r"""(?P<sign>=(?!=)|\\?["']?\]?(?: =>? |: +|:[-=])|\\?["']:|:(?=\w))"""
    f"(?={_VALUE})"
)
_HEADER_NAME = lazy_regex(r"(?i)x-|[-\w]+-(?:key|token)$|apikey$")
_SHOWN_IN_QUERY = lazy_regex(r"(?i)^(?:id|ref|uuid|sha\d*|commit|version|checksum|name|database|db)$|_id$")
_URL = lazy_regex(
    r"""://(?P<host>[^\s/"'?]*+)(?P<path>/[^\s"'?\\\0<>,;|)\]]*+)?(?:\?(?P<query>\w++)=*+(?![^\s"'&]))?"""
)
_WEBHOOK = lazy_regex(r"(?i)hooks?\b|webhookb2|/bot[0-9]+:")
_PING = lazy_regex(r"(?i)ping|health|cronitor|nosnch|snitch|heartbeat|push|ntfy|trigger|cron|token|key")
_TOKEN_IN_PATH = lazy_regex(
    r"(?:^|[/:])(?=[-\w]*[0-9])(?=[-\w]*[A-Za-z])[-\w]*?[A-Za-z0-9]{8}|[A-Z][A-Za-z]{15}"
)
_UUID = lazy_regex(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_RCLONE_REMOTE = lazy_regex(r"""(?<![^\s"']):?[-\w]+(?:,\w+(?:=[^\s,]*)?)*,$""")
_DIGEST = lazy_regex(r"(?<![A-Za-z0-9])(?:[0-9a-f]{40}|[0-9a-f]{64})(?![A-Za-z0-9])")
_LONG_WORD = lazy_regex(r"(?<![-\w+/.])[-\w+/.]{20,}+=*")

# Words of which the text must have one; a pattern, whose group is the credential; its label; its certainty.
_FORMS = [
    (
        "@",
        r"""://[^/:@\s]{0,200}:(?![0-9\0]+[/?])([^\s@]{1,500}+(?:@[^\s@/?"']*+(?=@))*)@(?!sha[0-9]{3}:)""",
        "URL password",
        True,
    ),
    ("@", r"(?<![-\w.])[-\w.]{1,100}:([^\s@]{1,500})@(?:tcp|unix)\(", "URL password", True),
    ("@", r"jdbc:oracle:\w+:\w+/([^\s@]{1,500})@", "URL password", True),
    (
        "@",
        r"""(?<![^\s"'=])(?!mailto)[-\w.]{1,100}:(?!//)([^\s@]{1,500})@(?!sha[0-9]{3}:)\w""",
        "password",
        False,
    ),
    (
        "authorization",
        r"""(?i)authorization\\?["']?[:=] *+(?:f?\\?["'`])?+(?:[a-z][-\w]{2,15} +(?=[^-\s|>&])"""
        r"""|(?!\w+[ "'\\]*\0))([^\s"'\\]++)""",
        "Authorization header",
        True,
    ),
    ("bearer basic", r"(?i)\b(?:bearer|basic) +((?=[-\w.+/]*[0-9=])[-\w.+/=]{8,})", "token", False),
    ("cookie:", r"""(?i)\bcookie: *([-\w.]+=[^"'\\\n]+)""", "Cookie header", False),
    (
        "identified password",
        r"""(?i)\b(?:identified (?:with \w+ )?by|(?:with|encrypted|login|user \w+|role \w+) password"""
        r"""|set password(?: for \S+)? *=)"""
        r""" +\\?["']+([^"'\\]+)""",
        "SQL password",
        True,
    ),
    ("login", r"""\blogin[ \n]+\S+(?:\s+|\\n)password +([^\s"'\\]+)""", "netrc password", True),
    ("</", r"(?i)<(?:\w*password|\w*secret|\w*token|apikey)>([^<]+)</", "password", True),
    ("user ", r"""(?m)(?:^ *|["']|quote )user \w+ ((?=\S*[0-9])\S{5,}?)(?:["']|$)""", "FTP password", False),
    (",p= p=", r"(?<![-\w])(?:[hDtuPS]=[^\s,]+,)+p=([^\s,\"']+)", "DSN password", True),
    ("auth login(", r"""(?i)(?:auth=?|login)\( *\\?["'][^"']*["'], *\\?["']([^"'\\]+)""", "password", True),
    (
        "auth ",
        r"""\b(?:echo|printf)(?: -\w+)? ["']?AUTH (?:default )?([^\s"'\\;]+)""",
        "Redis password",
        True,
    ),
    ("send ", r"""(?i)assword.{0,20}?\bsend (?:-- )?\\?"([^"\\]+)""", "password", True),
    (
        "://",  # Apprise's and Shoutrrr's addresses, in which any part may be the token
        r"\b(?:tgram|discord|slack|pover|pushover|pbul|pushbullet|gotify|ntfy|msteams|teams|mmost|mattermost|gchat"
        r"|googlechat|rocket|matrix|zulip|pagerduty|opsgenie|twilio|ifttt|bark|mailgun|sendgrid)s?://"
        r"""([^\s"'?\\`,]++)""",
        "notification address",
        False,
    ),
    ("://", r"""://[-\w.]{1,100}:(?![0-9]+\b)([-\w]{6,}+)(?![^\s"']*@)""", "URL token", False),
    (
        "pass secret token",
        r"""(?i)\b(?:pass(?:word|phrase)|secret|token) (?:is|was):? ((?=[^\s"']*[0-9])[^\s"'/]{6,})""",
        "password",
        False,
    ),
    (":aa", r"[0-9]{8}:(AA[-\w]{20,})", "token", True),
    (
        "private key",
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)*((?s:.)+?)(?:\s|\\n)*(?:-----END|\Z)",
        "private key",
        True,
    ),
    (
        "_ - aiza hvs.",  # newer than the detector's list, or in lengths that it does not take
        r"(?<![-\w])((?:github_pat_|gh[pousr]_|glpat-|xox[a-z]-|sk-ant-|sk-proj-|[rs]k_(?:live|test)_|whsec_"
        r"|AGE-SECRET-KEY-|dop_v1_|dckr_pat_|AIza|hvs\.)[-\w]{12,})",
        "token",
        True,
    ),
]
_HINTS = {hint for hints, *_ in _FORMS for hint in hints.split()}


def in_text(text: str) -> Iterator[Credential]:
    """The text has FILLED_IN for its references. What is found may overlap."""
    for pattern, label, is_certain in _forms_with(frozenset(filter(text.lower().__contains__, _HINTS))):
        for match in pattern.finditer(text):
            if is_written_out(match[1]) or re.fullmatch(r"/\w*[A-Z0-9]\w*|[0-9]+", match[1]):
                yield Credential(*match.span(1), label, is_certain and FILLED_IN not in match[1])
    if "=" in text or ":" in text:
        yield from _in_settings(text)
    if "://" in text:
        yield from _in_urls(text)
    for match in _LONG_WORD.finditer(text) if len(text) >= 20 else ():
        word = match[0]
        if has_random_run(re.sub("[0-9a-f]{16,}", "", word)) and not text.endswith(":", 0, match.start()):
            is_token = any(
                each.search(text, max(match.start() - 12, 0), match.end()) for each in _providers()
            )
            if is_token or not (word.startswith(("/", ".")) and word.count("/") > 2):
                yield Credential(*match.span(), "token", is_token)


@lru_cache(maxsize=1024)
def _forms_with(hints: frozenset[str]) -> list[tuple[re.Pattern[str], str, bool]]:
    return [
        (re.compile(pattern), label, is_certain)
        for own, pattern, label, is_certain in _FORMS
        if not hints.isdisjoint(own.split())
    ]


def _in_settings(text: str) -> Iterator[Credential]:
    """`name=value`, `name: value` and `"name": "value"`, in a query, a header, JSON, code or a log."""
    for match in _SETTING.finditer(text):
        name, sign, kind = match["name"], match["sign"], match.lastgroup or ""
        start, value = match.start(kind), match[kind]
        before = text[max(match.start() - 2, 0) : match.start()]
        if kind == "bare":
            value = value.rstrip(")]}") if not re.search(r"[(\[{]", value) else value
            if before.endswith(",") and _RCLONE_REMOTE.search(text, max(start - 500, 0), match.start()):
                value = value.partition(":")[0]  # its path follows
            is_prose = sign == ": " and value.isalpha() and text[start + len(value) :][:1] == " "
            if (is_prose and value.islower() and "-" not in name) or _is_code(sign, value, text):
                continue
        is_header = bool(_HEADER_NAME.match(name))
        if sign in (":-", ":=") and before != "${":
            continue
        if sign == ":" and not (is_header or looks_like_a_key(value)):
            continue
        is_query = before.endswith(("?", "&"))
        if is_query and looks_like_a_key(value) and not _SHOWN_IN_QUERY.search(name):
            yield Credential(start, start + len(value), name, name.lower() in ("key", "sig"))
        elif (is_query or is_header) and may_be_secret_name(name) and is_written_out(value):
            yield Credential(start, start + len(value), name, False)
        if found := named("Pwd" if (before[-1:], name) == (";", "PWD") else name, value):  # ODBC's
            is_prose = sign[0] == ":" and kind == "bare" and not is_header
            yield found._replace(is_certain=found.is_certain and not is_prose).shifted(start)


def _is_code(sign: str, bare: str, text: str) -> bool:
    is_constant = sign.endswith(('": ', "': ")) and re.fullmatch("[A-Z_]+", bare)
    is_expression = re.match(r"[\w.]+[(\[]|[{\[(|>]|os\.|process\.env|\$\{", bare)
    return bool(is_constant or is_expression) or sign.endswith((" = ", "> ")) or is_assigned(bare, text)


def is_assigned(word: str, program: str) -> bool:
    """Then it names a variable of that program, and is no value."""
    return word.isidentifier() and f"{word} = " in program


def _in_urls(text: str) -> Iterator[Credential]:
    """A token in place of the user, or in the path, as in a webhook's address."""
    for match in _URL.finditer(text):
        user, has_user, host = match["host"].rpartition("@")
        user = user.removesuffix(":x-oauth-basic").removesuffix(":")
        if has_user and ":" not in user and (looks_like_a_password(user) or has_random_run(user)):
            yield Credential(0, len(user), "URL token", "git" in host).shifted(match.start("host"))
        if looks_like_a_key(match["query"] or ""):
            yield Credential(*match.span("query"), "URL token", False)
        path = (match["path"] or "/")[1:]
        is_webhook = bool(_WEBHOOK.search(f"{host}/{path}"))
        if is_webhook or _PING.search(f"{host}/{path}"):
            holds_token = bool(_TOKEN_IN_PATH.search(path))
        else:
            holds_token = has_random_run(_DIGEST.sub("", path)) or any(
                looks_like_a_password(part) or _UUID.fullmatch(part) for part in path.split("/")
            )
        if holds_token:
            yield Credential(match.start("path") + 1, match.end("path"), "URL path", is_webhook)


@cache
def _providers() -> list[re.Pattern[str]]:
    """The tokens that detect-secrets knows. It is slow to import, so only a random word asks for it."""
    from importlib import import_module

    from detect_secrets.plugins.base import RegexBasedDetector

    names = "discord gitlab_token jwt openai pypi_token sendgrid slack square_oauth stripe telegram_token"
    modules = [import_module(f"detect_secrets.plugins.{name}") for name in names.split()]
    return [
        pattern
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, RegexBasedDetector) and each is not RegexBasedDetector
        for pattern in each().denylist
    ]
