"""A quick look at a text, which spares most texts the search for a credential.

Messages and scripts repeat their words, so each distinct word is looked at once.
"""

from functools import lru_cache

from cronproof.secrets.programs import has_a_known_option, programs_in
from cronproof.support.lazy_regex import lazy_regex

_NONE, _ODD, _WEAK, _STRONG = range(4)
# Apart, since a pattern whose every branch starts with a plain character is searched several times as fast.
_HINT = lazy_regex(
    r"pass|pw|secret|token|key|auth|login|cred|_pat|@|hook|/bot|kinit|identified|xox|sig=|,p="
    r"|_live_|_test_|gh[pousr]_|glpat|sk-|whsec|dop_v|aiza|hvs\."
)
_LONG_RUN = lazy_regex(r"(?<![a-z0-9])[a-z0-9]{16}")
_WEAK_HINT = lazy_regex(
    r"://|-[up]|user|pin|salt|cookie|jwt|bearer|basic|sess|hmac|psk|sig|pat\b|senh?a|mdp|base64|gpg|restic|borg"
)
# These make a credential only of a word that mixes letters with digits or signs.
_CUE = lazy_regex(r"echo|printf|assword|mnemonic|pat[_0-9]")
_AFTER_A_USER = lazy_regex(r"""(?:root|admin|sa)[-\s\\"',\[\]]++[^\s0-9!#^&*]{0,100}+\S""")
_MIXED = lazy_regex(r"[0-9!#^&*](?:[a-z]|(?<=[a-z].)|(?<![0-9])[0-9])")
# Neither a part of a password nor of a script's syntax: it has digits or capitals, and not both.
_ORDINARY = lazy_regex(r"""[("'`]*+(?:[-a-z0-9_./:=,]*+|[-A-Za-z_./:=,]*+)[)"'`.,:;|>]*+""")


def _has_strong_sign(lowered: str) -> bool:
    return bool(_HINT.search(lowered) or (len(lowered) >= 16 and _LONG_RUN.search(lowered)))


@lru_cache(maxsize=2**15)
def _sign_in_word(word: str) -> int:
    if _has_strong_sign(lowered := word.lower()):
        return _STRONG
    if _WEAK_HINT.search(lowered):
        return _WEAK
    return _ODD if programs_in(word) or _CUE.search(lowered) or not _ORDINARY.fullmatch(word) else _NONE


@lru_cache(maxsize=4096)
def _sign_in(text: str) -> int:
    sign = max(map(_sign_in_word, text.split()), default=_NONE)
    if "-" in text and "sudo -s" in text.lower():
        return _STRONG
    return sign or (_ODD if _AFTER_A_USER.search(text) else _NONE)


def is_ordinary(text: str) -> bool:
    """Then no search finds anything in it."""
    return not _sign_in(text)


def may_hold_one(text: str) -> bool:
    sign = _sign_in(text)
    return sign > _ODD or (sign == _ODD and (bool(_MIXED.search(text.lower())) or has_a_known_option(text)))


def may_be_certain(text: str) -> bool:
    """Whether it may hold a credential that would be a finding."""
    return _has_strong_sign(lowered := text.lower()) or "sudo -s" in lowered or has_a_known_option(text)
