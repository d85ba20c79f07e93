"""Advice for the failures that have a known cause. A pure function of what a trial left."""

import re
from collections.abc import Sequence

from cronproof_e2e.drill.effects import Difference
from cronproof_e2e.drill.record import TrialRecord
from cronproof_e2e.drill.results import Log

FILE_ADVICE = "Write under a temporary name, check that every write succeeded, and only then rename the file."
_BY_LOG = {  # of a run whose attempts all failed
    r"already locked|locked by|\block\w* (?:\S+ ){0,3}(?:held|exists)|(?:acquire|obtain) (?:\w+ )?lock": (
        "A lock outlived the attempt that took it, and blocks every retry. Give it a lease that runs out, "
        "or clear it at the start, as `restic unlock --remove-all` does, if no other run can be under way."
    ),
    r"duplicate (?:key|entry)|unique.?(?:violation|constraint)": (
        "The retry inserts a row that the attempt before it had committed, and so fails every time. "
        "Insert and mark in one transaction, or let the insert be repeated: `ON CONFLICT DO NOTHING`, "
        "`REPLACE` or an upsert."
    ),
}
_PIPE = (
    "A pipeline exits with the code of its last program, so the failure of an earlier one was lost. "
    "Write to a temporary file and upload it once it is whole. `set -o pipefail` makes the job fail, "
    "but the cut-off file still stands until the retry replaces it."
)
_UNREAD_FILES = (
    "These files are in a format that the drill cannot read. If they are a program's own store, print what "
    "it holds under `observe`, as `borg list` does, and name the claim under `bookkeeping`."
)
_TIME_IN_NAME = (
    "Each attempt writes under a new name, made from the time. Make the name from the slot, so that a repeat "
    "replaces it. If one more copy does no harm, declare `guarantee: {{{}: at-least-once}}`."
)
_NO_CONFIRM = (
    "The broker does not answer a publish, so the job cannot know that it was lost. Turn on publisher "
    "confirms, which Celery calls `confirm_publish` in `broker_transport_options`."
)
_BY_REPEATED_VERB = {
    "DATA": (
        "SMTP cannot tell a repeat, so mail cannot be sent exactly once. Mark each mail as sent right after "
        "it, so that a fault doubles at most one, and declare `guarantee: {{{}: at-least-once}}`."
    ),
    "publish|SendMessage(?:Batch)?|[LR]PUSH|XADD|MULTI": (
        "The message was queued twice. Put a key of the item and its period in it, and have the worker drop "
        "a key that it has seen. With the worker under `workers`, the drill checks that. Or declare "
        "`guarantee: {{{}: at-least-once}}`."
    ),
}


def advice_for(record: TrialRecord, diff: Sequence[Difference], logs: Sequence[Log], commands: str) -> str:
    """Empty if no cause is known. `commands` are the job's own."""
    codes, kinds = [attempt.code for attempt in record.attempts], {difference.kind for difference in diff}
    if record.gave_up:
        said = "\n".join(log.text for log in logs)
        return next((advice for sign, advice in _BY_LOG.items() if re.search(sign, said, re.IGNORECASE)), "")
    has_pipe = re.search(r"[^|]\|[^|]", commands) and "pipefail" not in commands
    if has_pipe and codes == [0] and "missing" in kinds:
        return _PIPE
    is_unconfirmed = any(s.request.verb == "publish" and not s.request.awaits_answer for s in record.steps)
    if is_unconfirmed and codes == [0] and "missing" in kinds:
        return _NO_CONFIRM
    if len(diff) > 2 and all(" bytes, SHA-256 " in difference.line for difference in diff):
        return _UNREAD_FILES
    claims = {step.target for step in record.steps if step.is_file}
    if kinds == {"unexpected"} and any(codes) and all(one.line.partition(" ")[0] in claims for one in diff):
        return FILE_ADVICE
    doubled = {difference.line.partition(" ")[0] for difference in diff if difference.kind == "doubled"}
    named = [re.match(r"(\S+) (?:/|\S+: object=)\S*<(?:time|value)>", one.line) for one in diff]
    if kinds == {"doubled"} and all(named) and named[0]:
        return _TIME_IN_NAME.format(named[0][1])
    by_worker = doubled and doubled.isdisjoint(step.target for step in record.steps)
    for verbs, advice in _BY_REPEATED_VERB.items():
        for step in (step for step in record.steps if re.fullmatch(verbs, step.request.verb)):
            if step.target in doubled or by_worker:
                return advice.format(step.target if step.target in doubled else min(doubled))
    return ""
