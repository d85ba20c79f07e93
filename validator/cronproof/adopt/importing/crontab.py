"""A crontab's lines as CronJobs that do what cron does."""

import re
import shlex
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePath

from cronproof.adopt.importing.classic_schedule import kubernetes_schedule
from cronproof.adopt.importing.crontab_form import has_user_field
from cronproof.adopt.importing.original import CannotImport, Comment, Original, tidied
from cronproof.adopt.importing.settings import SLOT_VARIABLES
from cronproof.inputs.subjects import LeftOut, zone_problem
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.schedule.clock_changes import disturbed_runs
from cronproof.schedule.grammar import Fields
from cronproof.schedule.zones import DAY, wall_text
from cronproof.secrets import MASK, redact
from cronproof.support.errors import CronproofError

_SETTING = re.compile(r"""(["']?)([A-Za-z_][^\s="']*)\1\s*=\s*(.*)""")
# cronie takes a `-` before the schedule and `-n` after it, which concern only its log and its mail.
_ENTRY = re.compile(r"-?(@\w+|[*0-9~?]\S*(?:\s+\S+){4})\s+(?:-n\s+)?(.+)")
_LIKE_A_SCHEDULE = re.compile(r"-?(@[a-z]+|[*0-9][-*,/0-9~]*\s+[*0-9]\S*)\s")
_LEGEND = re.compile(r"(?i)\bm(?:in\w*)?\s+h(?:our)?\s+d\w+\s+mon|(?:\*\s+){5}\W*(?:user\S*\s+)?command")
_SECRET = "crontab"  # one for all the jobs, since they share the variables
_CRONS_OWN = {
    "MAILTO": "MAILTO has no counterpart: output goes to the Pod's log, and alerts report failures.",
    "RANDOM_DELAY": "RANDOM_DELAY has no counterpart: the job starts at its slot.",
    "CRON_TZ": "CRON_TZ became its timeZone, as cronie reads it. Debian's cron ignores that variable.",
    **dict.fromkeys(("MAILFROM", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING"), ""),
}
_WRAPPERS = re.compile(
    r"(ba|da|z)?sh|python[0-9.]*|php[0-9.]*|perl|ruby|node|java|env|nice|ionice|flock|timeout|sudo|exec|bundle"
    r"|chronic|nohup|run-parts|-.*|\d+[smh]?|\w+=.*|.*\.lock"
)


@dataclass
class Crontab:
    file: str
    text: str
    is_system: bool | None = None  # with a user before each command; None to go by its looks
    zone: str | None = None  # the machine's

    def __post_init__(self) -> None:
        """Raises CronproofError."""
        if self.is_system is None:
            entries = {number: _ENTRY.fullmatch(line) for number, line, _ in _lines(self.text)}
            commands = {number: entry[2] for number, entry in entries.items() if entry}
            self.is_system = has_user_field(self.file, self.text, commands)

    def jobs(self, image: str, taken: set[str]) -> Iterator[Original | LeftOut]:
        """Adds each job's name to `taken`. Raises CronproofError."""
        variables: dict[str, str] = {}
        described: dict[str, list[Comment]] = {}
        for number, line, comments in _lines(self.text):
            where = f"{self.file}:{number}"
            if setting := _SETTING.fullmatch(line):
                name, value = setting[2], setting[3]
                is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
                variables[name] = value[1:-1] if is_quoted else value
                key = "timeZone" if name == "CRON_TZ" else name
                described[name] = [Comment(key, text) for text in comments if key not in _CRONS_OWN]
                continue
            try:
                original = self._job(line, where, variables, image, taken)
            except CannotImport as refusal:
                yield LeftOut(where, str(refusal), True)
            else:
                original.comments = [*(Comment("", text) for text in comments), *chain(*described.values())]
                original.secret_name = _SECRET
                yield original

    def _job(self, line: str, where: str, variables: dict[str, str], image: str, taken: set[str]) -> Original:
        if not (entry := _ENTRY.fullmatch(line)):
            raise CannotImport("it is neither NAME=value nor a schedule and a command")
        if "\ufffd" in "".join([line, *variables.values()]):
            raise CannotImport("it, or a variable above it, is not valid UTF-8; save the file as UTF-8")
        written, command = " ".join(entry[1].split()), entry[2]
        schedule, reason = kubernetes_schedule(written)
        notes = [f"`{written}` became `{schedule}`, because {reason}."] if reason else []
        notes += [note for name, note in _CRONS_OWN.items() if note and variables.get(name)]
        if self.is_system:
            user, *rest = command.split(None, 1)
            if not rest or not re.fullmatch(r"[-\w.:@]+\$?", user):
                raise CannotImport("a system crontab needs a user before the command; try --crontab user")
            command = rest[0]
            notes.append(f"cron ran it as {user}. Set podSecurityContext.runAsUser if it needs that user.")
        script = _script(command, notes)
        env = {name: value for name, value in variables.items() if name not in _CRONS_OWN}
        container: Mapping = {
            "name": "job",
            "image": image,
            "command": [env.get("SHELL") or "/bin/sh", "-c", _literal(script, env)],
            "env": [{"name": name, "value": _literal(value, env)} for name, value in env.items()],
        }
        if env.get("HOME", "").startswith("/"):
            container["workingDir"] = env["HOME"]
        else:
            notes.append("cron started it in the user's home folder. It now starts in the image's own.")
        # cron never retries.
        job = {"backoffLimit": 0, "template": {"spec": {"restartPolicy": "Never", "containers": [container]}}}
        spec = {"schedule": schedule, "timeZone": self._zone(variables, where), "jobTemplate": {"spec": job}}
        metadata = {"name": _name(redact(command), taken)}
        manifest = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": spec}
        original = tidied(CronJob(manifest), where)
        original.notes += [*notes, *_clock_change_notes(original.job)]
        return original

    def _zone(self, variables: dict[str, str], where: str) -> str:
        if not (zone := variables.get("CRON_TZ") or self.zone):
            raise CronproofError(
                f"{where}: cron ran this in its machine's time zone, which the file does not name; "
                "pass it with --zone, such as --zone Etc/UTC"
            )
        if problem := zone_problem(zone):
            raise CannotImport(f"CRON_TZ {problem}")
        return zone


def looks_like_a_crontab(text: str) -> bool:
    first = next((line for _, line, _ in _lines(text) if not _SETTING.fullmatch(line)), "")
    return bool(_LIKE_A_SCHEDULE.match(first))


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each with the comments above it, back to the legend of the fields or a line that is switched off."""
    comments: list[str] = []
    paragraph = 0  # where the comments since the last empty line start
    for number, line in enumerate((line.strip(" \t") for line in text.split("\n")), 1):
        inside = line.lstrip("# \t")
        if not line:
            paragraph = len(comments)
        elif not line.startswith("#"):
            yield number, line, comments
            comments, paragraph = [], 0
        elif _LEGEND.search(inside):
            comments, paragraph = [], 0
        elif _LIKE_A_SCHEDULE.match(inside) and _ENTRY.fullmatch(inside):
            del comments[paragraph:]
        elif inside and not re.match(r"\w+=", inside):
            comments.append(line)


def _script(command: str, notes: list[str]) -> str:
    """The first bare % ends the command, and the rest is its input, with each % a new line."""
    parts = [""]
    for token in re.findall(r"\\.|.", command):
        if token == "%":
            parts.append("")
        elif token == "\\\\" and len(parts) == 1:
            parts[0] += "\\"
            notes.append("As Vixie cron does, each pair of backslashes in its command became one.")
        else:
            parts[-1] += "%" if token == r"\%" else token
    script, *lines = parts
    if not lines:
        return script
    try:
        shlex.split(script)
        is_cut = script.count("$(") > script.count(")") or script.count("`") % 2 == 1
    except ValueError:
        is_cut = True
    if is_cut or script.endswith("+") or redact(script).endswith(MASK):  # in `date +%F`, or in a password
        raise CannotImport(r"cron ends the command at its first %, which leaves it broken; write \% there")
    notes.append("As in cron, the text after its first % is the command's standard input.")
    end = "EOF"
    while end in lines:
        end += "_"
    text = "".join(f"{line}\n" for line in (lines if lines[-1] else lines[:-1]))
    return f"exec <<'{end}'\n{text}{end}\n{script}"


def _literal(text: str, variables: dict[str, str]) -> str:
    """Kubernetes would turn $$ into $, and $(NAME) into a variable's value."""
    references = re.finditer(r"\$\$|\$\(([^)]*)\)", text)
    is_changed = any(m[1] is None or m[1] in variables or m[1] in SLOT_VARIABLES for m in references)
    return text.replace("$", "$$") if is_changed else text


def _name(command: str, taken: set[str]) -> str:
    """After the first program that is not a wrapper, an interpreter or a check."""
    steps = (step.lstrip(" {(").split() for step in re.split(r"&&|\|\||;", command))
    words = (
        PurePath(word.strip("\"'")).name
        for step in steps
        if step and step[0] not in ("cd", "test", "[", ".", "source", "export", "sleep", "command")
        for word in step
    )
    program = next((word for word in words if not _WRAPPERS.fullmatch(word)), "")
    stem = re.sub("[^a-z0-9]+", "-", PurePath(program).stem.lower())[:40].strip("-") or "job"
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name)
    return name


def _clock_change_notes(job: CronJob) -> Iterator[str]:
    if not (isinstance(job.timing, Fields) and job.zone) or any(t[0] == "*" for t in job.timing.texts[:2]):
        return  # cron, too, goes by the new clock for these
    now = int(time.time())
    for run in disturbed_runs(job.timing, job.zone, now, now + 366 * DAY):
        effect = "skips it" if run.kind == "skipped" else "runs it twice"
        yield f"At the clock change of {wall_text(run.wall)}, cron runs it once and Kubernetes {effect}."
