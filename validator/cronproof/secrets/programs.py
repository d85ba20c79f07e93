"""The options through which well-known programs take a credential."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cronproof.secrets.names import (
    Credential,
    is_identifier_name,
    is_written_out,
    looks_like_a_key,
    named,
)
from cronproof.support.lazy_regex import lazy_regex

# Options that a name such as `--password` does not give away. `-p*` takes only an attached value, and
# `-k!` never does. In `-u:` the password follows a user's name and that character. A word without a dash is a
# subcommand's last word.
_OPTIONS = {
    r"mysql\w*|mariadb[-\w]*|xtrabackup|innobackupex|7z[ar]?|rar|unrar": "-p* -hp*",
    r"mongo\w*|mydumper|myloader|sshpass|cqlsh|cypher-shell|ncftp\w+|clickhouse[-\w]*|pt-[-\w]+": "-p",
    r"(?:docker|podman|buildah|skopeo|oras|crane|helm|az|oc|cf|argocd) login": "-p",
    r"rabbitmqadmin|arangodump|arangorestore|cbbackupmgr|couchbase-cli|iscsiadm": "-p",
    r"govc|nodetool|beeline": "-p -pw",
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": "-a --pass AUTH",
    r"db2": "using",
    r"vsql": "-w",
    r"curl": "-u: --user: -U: --proxy-user: --oauth2-bearer -b= --cookie= -E: --cert:",
    r"https?|xh": "-a: --auth:",
    r"etcdctl|skopeo|podman|buildah": "--user: --creds: --src-creds: --dest-creds:",
    r"ldap\w+": "-w",
    r"sqlcmd|bcp|osql|isql|tsql|ipmitool|mosquitto_[ps]ub|zip|unzip": "-P",
    r"smbclient|rpcclient|smbget|net|winexe": "-U% --user%",
    r"lftp|open": "-u, --user,",
    r"transmission-remote": "-n: --auth:",
    r"kubectl|oc": "--from-literal=",
    r"swift|ccrypt": "-K",
    r"openssl": "-k! -K! -pass: -passin: -passout: -password:",
    r"keytool|jarsigner": "-storepass -keypass -srcstorepass -deststorepass",
    r"snmp\w+": "-c -A -X",
    r"influxd?": "-t",
    r"swaks": "-ap",
    r"sendemail|sendEmail": "-xp",
    r"plink|pscp": "-pw",
    r"htpasswd": "",
    r"mc": "",
    r"sqlplus|rman|expdp|impdp|sqlldr|exp|imp": "",
}
_MARKS = "*!:%,="
_SWITCHES = "-[fsSLkiv]"  # curl's, which may share a dash with the option
_SEPARATORS = {"|", "||", "&&", ";", "&"}
_BEFORE_A_PROGRAM = lazy_regex(r"[`(\0]")
_LOGIN = lazy_regex(r"(?:(?:-u|--user|--?auth) |\S* --?(?:auth|user)=)([^\s:]+):(?!//)(\S+)")
_ORACLE_LOGIN = lazy_regex(r"(?:userid=)?\w+/([^@/\s.]+)(?:@.*)?")


_ANY_PROGRAM = lazy_regex(rf"\b(?=\w)(?:login|{'|'.join(_OPTIONS)})\b(?!:)")


@lru_cache(maxsize=2**15)
def programs_in(word: str) -> list[str]:
    return _ANY_PROGRAM.findall(word)


@lru_cache(maxsize=1024)
def has_a_known_option(text: str) -> bool:
    """By a rough look: one of the programs, and somewhere after it one of its options."""
    programs = {each for word in filter(programs_in, text.split()) for each in programs_in(word)}
    return any(_any_option_of(each).search(text, text.find(each) + len(each)) for each in programs)


@lru_cache(maxsize=256)
def _any_option_of(program: str) -> re.Pattern[str]:
    flags = [each.rstrip(_MARKS) for each in _options_of(program) or ()]
    spellings = "|".join(f"{_SWITCHES}*{each[1]}" if len(each) == 2 else each for each in flags)
    # A format follows the `-u` of `date`, which many scripts run.
    return re.compile(rf"""(?<![a-z0-9])(?:{spellings})(?! ["']?\+%)""" if flags else "")


@lru_cache(maxsize=4096)
def _options_of(program: str) -> list[str] | None:
    if not _ANY_PROGRAM.fullmatch(program):
        return None
    found = [options for pattern, options in _OPTIONS.items() if re.fullmatch(pattern, program)]
    return " ".join(found).split() if found else None


def in_arguments(words: Sequence[str]) -> Iterator[tuple[int, Credential]]:
    """By the index of the word. The program may come late, as after `timeout 60` or `kubectl exec db --`."""
    program, start = "", 0
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        folder, _, name = _BEFORE_A_PROGRAM.split(word[:300])[-1].rpartition("/")
        if word in _SEPARATORS:
            program = ""
        elif name == "login" and _options_of(f"{words[start].rpartition('/')[2]} login"):
            program = f"{words[start].rpartition('/')[2]} login"
        elif found := _in_word(program, words, index, index - start):
            yield index, found
        elif (folder in ("", ".") or folder.endswith("bin")) and not (
            program and re.match("--?[^-]", before)
        ):
            if _options_of(name) is not None and program in ("", "podman", "mc", "kubectl", "oc", "lftp"):
                program, start = name, index
            elif _options_of(f"{name} login"):
                start = index


def _in_word(program: str, words: Sequence[str], index: int, place: int) -> Credential | None:
    word, before = words[index], words[index - 1] if index else ""
    for option in _options_of(program) or ():
        if (start := _start_of_value(option, word, before)) is not None and is_written_out(word[start:]):
            label = f"{program} {option.rstrip(_MARKS)}"
            return Credential(start, len(word), label, "\0" not in word[start:] and option[-1] != "=")
    if (start := _start_of_positional(program, words, index, place)) is not None:
        end = len(word.partition("@")[0]) if start else len(word)
        return (
            Credential(start, end, f"{program} password", True) if is_written_out(word[start:end]) else None
        )
    if login := ":" in word and _LOGIN.fullmatch(f"{before} {word}"):
        is_password = login[2] != login[1] and not login[2].isdigit() and is_written_out(login[2])
        return Credential(len(word) - len(login[2]), len(word), "login", False) if is_password else None
    if word.startswith("-"):
        is_attached = word.startswith("-p") and not word.startswith("-pa") and is_mixed(word[2:])
        return Credential(2, len(word), "-p", False) if is_attached else None
    if before[:1] == "-" and re.fullmatch(r"--?[A-Za-z][-\w.]+", before) and (found := named(before, word)):
        # Some such options are switches, or take the name of a Secret.
        is_sure = not (word.islower() and re.fullmatch("[-a-z]+", word)) or "pass" in before.lower()
        is_switch = re.match("mysql|mariadb|psql|pg_", program) or re.search("stdin|ask|prompt", before)
        return (
            None
            if is_switch and not is_mixed(word)
            else found._replace(is_certain=found.is_certain and is_sure)
        )
    if before in ("-p", "-P") and (is_mixed(word) or (not program and _is_beside_a_user(words, index))):
        return Credential(0, len(word), before, False)
    if before in ("root", "admin", "sa") and is_mixed(word) and "." not in word:
        return Credential(0, len(word), "argument", False)
    if looks_like_a_key(word) and not (before.startswith("-") and is_identifier_name(before)):
        return Credential(0, len(word), "argument", False)
    return None


def _is_beside_a_user(words: Sequence[str], index: int) -> bool:
    """As in `-u bob -p word`. A number there is a port."""
    neighbours = {*words[max(index - 3, 0) : index][:1], *words[index + 1 : index + 2]}
    is_word = words[index].isalpha() and is_written_out(words[index])
    return is_word and bool(neighbours & {"-u", "-U", "--user", "--username"})


def is_mixed(word: str) -> bool:
    return bool(re.fullmatch(r"(?=.*[A-Za-z])(?=.*[0-9!@#^&*])[^/:=\s\0]{5,}", word))


def _start_of_value(option: str, word: str, before: str) -> int | None:
    flag = option.rstrip(_MARKS)
    mark = option[len(flag) :]
    is_short = len(flag) == 2 and mark != "!"
    if mark != "*" and (before == flag or (is_short and re.fullmatch(f"{_SWITCHES}+{flag[1]}", before))):
        start = 0
    elif word.startswith(f"{flag}=") and not is_short:
        start = len(flag) + 1
    elif word.startswith(flag) and (is_short or mark == "*"):
        start = len(word) - len(word[len(flag) :].lstrip(" "))
    else:
        return None
    if mark in ("", "*", "!"):
        return start
    user, has_password, password = word[start:].partition(mark)
    if not has_password or user in ("env", "file", "fd"):  # openssl's other sources
        return None
    return start + len(user) + 1 if password else start if is_mixed(user) else None  # an API key as the user


def _start_of_positional(program: str, words: Sequence[str], index: int, place: int) -> int | None:
    if not program and (index < 2 or words[index - 2] not in ("vault", "set")):
        return None
    before = list(words[index - min(place, 8) : index])
    if program and re.fullmatch("sqlplus|rman|expdp|impdp|sqlldr|exp|imp", program):
        login = _ORACLE_LOGIN.fullmatch(words[index])
        return login.start(1) if login else None
    is_password = (
        (program == "mc" and len(before) > 3 and "://" in before[-2] and {"set", "add"} & set(before))
        or (program == "htpasswd" and index + 1 == len(words) and re.search(r" -\w*b", " ".join(before)))
        or (index > 1 and list(words[index - 2 : index]) == ["vault", "login"] and words[index].isalnum())
        or (index > 2 and words[index - 2] == "set" and named(words[index - 1], words[index]))  # aws, npm
    )
    return 0 if is_password else None
