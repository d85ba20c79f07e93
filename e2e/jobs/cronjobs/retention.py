"""Expire the offboarding requests whose retention ended by the slot, and publish one event for each."""

from datetime import UTC

import redis

from .connections import connect_redis, transaction
from .report import log
from .runtime import Run, main

STREAM = "{retention}:events"
PUBLISHED = "{retention}:published:"

# A key is needed only from the publish until the outbox records it: this bounds how long the job may be down.
KEY_SECONDS = 90 * 24 * 3600

# The broker's half of "exactly once". With Kafka or SQS, send the request id as the deduplication id.
PUBLISH = """
if redis.call('EXISTS', KEYS[2]) == 1 then return 0 end
redis.call('XADD', KEYS[1], '*', 'type', 'retention.expired', unpack(ARGV, 2))
redis.call('SET', KEYS[2], 1, 'EX', ARGV[1])
return 1
"""


def expire_and_publish(run: Run) -> None:
    broker = connect_redis("EVENTS_URL")
    publish(run, broker)  # the page that an earlier run expired and did not live to publish
    more = True
    while more:
        run.between_pages()
        more = expire(run)
        publish(run, broker)


def expire(run: Run) -> bool:
    """Change a page of requests and write their events to the outbox, in one transaction."""
    with run.page() as page:
        # The row lock makes a request that is being cancelled or extended right now wait its turn.
        rows = run.db.execute(
            """SELECT id, account FROM offboarding_requests
               WHERE status = 'retained' AND retain_until <= %s AND id > %s
               ORDER BY id LIMIT %s FOR UPDATE""",
            (run.period, run.last_id, run.page_size),
        ).fetchall()
        if not rows:
            return False
        bad = [request for request, account in rows if not account or not account.strip()]
        good = [request for request, _ in rows if request not in bad]
        mark = "UPDATE offboarding_requests SET status = %s WHERE id = ANY(%s)"
        run.db.execute(mark, ("expired", good))
        run.db.execute(mark, ("rejected", bad))
        run.db.execute(
            """INSERT INTO retention_events (request_id, account, period)
               SELECT id, account, %s FROM offboarding_requests WHERE id = ANY(%s)
               ON CONFLICT (request_id) DO NOTHING""",
            (run.period, good),
        )
        page.last_id, page.processed = rows[-1][0], len(good)
        page.rejected = {f"request {request}": "no account" for request in bad}
    return True


def publish(run: Run, broker: redis.Redis) -> None:
    """Empty the outbox. It holds one page at most, as this follows each page."""
    with transaction(run.db):
        events = run.db.execute(
            "SELECT request_id, account, period FROM retention_events WHERE NOT published ORDER BY request_id"
        ).fetchall()
    if not events:
        return
    script = broker.register_script(PUBLISH)
    with broker.pipeline(transaction=False) as pipeline:
        for request, account, period in events:
            fields = ["request_id", request, "account", account, "period", period.astimezone(UTC).isoformat()]
            script([STREAM, f"{PUBLISHED}{request}"], [KEY_SECONDS, *fields], pipeline)
        published = sum(pipeline.execute())
    with transaction(run.db):
        run.db.execute(
            "UPDATE retention_events SET published = true WHERE request_id = ANY(%s)",
            [[request for request, _, _ in events]],
        )
    log("published", events=published, duplicates=len(events) - published)


if __name__ == "__main__":
    main("retention", expire_and_publish)
