"""Where task queues keep their own records, which are no effects, and the tasks that are not finished.

What another library keeps counts as an effect, so it is never passed over.
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.protocols.base import NOTIFICATIONS

RECORD_KEYS = (
    *("stat:*", "processes", "queues", "{}:*", "j|*", "h|*"),  # Sidekiq
    *("_kombu.*", "celery-task-meta-*", "unacked_*", "*.pidbox*"),
    *("rq:worker*", "rq:job:*", "rq:finished:*", "rq:result*", "rq:queues", "rq:clean*", "rq:sched*"),
    *(f"bull:*:{end}" for end in ("[?]", "id", "events", "completed", "meta", "stalled*", "marker")),
    *("dramatiq:__*", "huey.results.*", "arq:result:*", "arq:*:health-check"),
    "(published) *",  # what a worker makes of a message is the effect
)
RECORD_CHANNEL = re.compile(
    rb"bull:|rq:|redisson_\w+__channel|__key(?:space|event)@|celery-task-meta-|.*(?:celeryev|\.pidbox)"
)
UNFINISHED_KEY = re.compile(
    rb"""celery.* | unacked | (?:.*:)?(?:queue|wip):.*  # Celery, Sidekiq, RQ
    | bull:.*:(?:wait|active|prioritized) | dramatiq:.*(?<!\.XQ)\.msgs | huey\.redis\..* | arq:queue
    | .*queues:[^:]+(?::reserved)?  # Laravel
    """,
    re.VERBOSE,
)

RECORD_TABLES = (
    *("*procrastinate_*", "*django_q_task", "*pgboss.*", "*graphile_worker.*"),
    *("*good_job*", "*solid_queue_jobs", "*solid_queue_processes"),
    NOTIFICATIONS,  # they wake the worker
)
# A table, one of its columns, and that column's value in the row of an unfinished task.
_UNFINISHED_ROWS = (
    ("*procrastinate_jobs", "status", "todo|doing"),
    ("*django_q_ormq", "payload", ".*"),
    ("*pgboss.j*", "state", "created|retry|active"),
    ("*graphile_worker.*jobs", "run_at", ".*"),
    ("*good_jobs", "finished_at", "NULL"),
    ("*solid_queue_jobs", "finished_at", "NULL"),
    ("*jobs", "available_at", ".*"),  # Laravel
)


def unfinished_rows(items: Iterable[Item]) -> int:
    return sum(
        any(
            column in fields and fnmatchcase(name, table) and bool(re.fullmatch(value, fields[column]))
            for table, column, value in _UNFINISHED_ROWS
        )
        for name, fields, _ in items
    )
