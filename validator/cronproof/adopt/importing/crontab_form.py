"""Whether a crontab has a user before each command. Nothing in its syntax says."""

import re
from collections.abc import Mapping
from pathlib import PurePath

from cronproof.support.errors import CronproofError

_ACCOUNT = re.compile(r"root|www-data|nobody|daemon|apache|ubuntu|ec2-user|centos|wwwrun|www")
_NAME = re.compile(r"\w[-\w.]*(?:\$|[:@][-\w.]+)?")  # some crons take a number, a group or a domain
_PROGRAM = re.compile(
    r"(ba|da|z|k)?sh|(python|php|ruby|perl)[-0-9.]*(cli)?|node|java|npm|npx|yarn|bundle|rake|make|composer|wp|drush"
    r"|cd|test|if|for|while|source|export|set|exec|command|eval|umask|ulimit|env|nice|ionice|flock|timeout|time"
    r"|sudo|su|nohup|chronic|cronic|run-parts|sleep|echo|printf|cat|find|rm|cp|mv|ls|du|df|mkdir|touch|chmod|chown"
    r"|date|tar|gzip|zip|rsync|scp|ssh|sshpass|curl|wget|lynx|mysqldump|mysqlcheck|pg_dump|pg_dumpall|psql|mongodump"
    r"|redis-cli|sqlite3|docker|docker-compose|podman|kubectl|systemctl|service|certbot|logrotate|rclone|restic"
    r"|borg|aws|gsutil|gcloud|az|apt|apt-get|yum|ntpdate|pgrep|pkill|killall|logger|mail|grep|sed|awk|truncate|Rscript"
)
# Accounts have these names too.
_HAS_SUBCOMMANDS = re.compile(r"git|mysql|svn|docker|podman|mail|restic|borg|rclone|certbot|aws")
_LEGEND_WITH_USER = re.compile(r"(?im)^#.*(?:dow|\*)\s+user(?:-?name)?\s+command")


def has_user_field(file: str, text: str, commands: Mapping[int, str]) -> bool:
    """`commands` is what follows each schedule, by line. Raises CronproofError where it could be either."""
    parts = PurePath(file).parts
    if "cron.d" in parts or parts[-2:] == ("etc", "crontab"):
        return True
    if "spool" in parts or parts[-2:-1] == ("crontabs",):
        return False
    looks: dict[str, int] = {}
    for line, command in commands.items():
        looks.setdefault(_look_of(*[*command.split(), ""][:2]), line)
    if "program" not in looks and ("account" in looks or _LEGEND_WITH_USER.search(text)):
        return True
    doubtful = looks.get("account") or looks.get("name before a program")
    if doubtful := doubtful or (None if "program" in looks else looks.get("name")):
        raise CronproofError(
            f"{file}:{doubtful}: the word after the schedule may be a user, as in cron.d, or a program; "
            "pass --crontab system or --crontab user"
        )
    return False


def _look_of(first: str, second: str) -> str:
    if not _NAME.fullmatch(first) or not second or second[0] in "-<>|&;#" or re.match(r"[0-9]>", second):
        return "program"
    if _ACCOUNT.fullmatch(first):
        return "account"
    if second == "cd" or PurePath(second).name == first:
        return "name before a program"
    if _HAS_SUBCOMMANDS.fullmatch(first):
        is_program = re.match(r"/|(ba)?sh$|php|python|mysql|find$", second)
        return "name before a program" if is_program else "program"
    if _PROGRAM.fullmatch(first):
        return "program"
    if _PROGRAM.fullmatch(second) or re.match(r"[/~$.(\[{]|\w+=|\S+/", second):
        return "name before a program"
    return "name"
