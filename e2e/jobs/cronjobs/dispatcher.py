"""Put the costs that were incurred before the slot, and are still unbilled, in the cache."""

from .batches import Batches
from .connections import connect_redis, transaction
from .report import log
from .runtime import Run, main


def dispatch(run: Run) -> None:
    batches = Batches(connect_redis("REDIS_URL"))
    while True:
        run.between_pages()
        with transaction(run.db):
            # Each period starts from id 0, so it finds a row that committed behind the last one's cursor.
            rows = run.db.execute(
                """SELECT id, extract(epoch FROM incurred_at)::float8 FROM cost_records
                   WHERE status = 'unbilled' AND incurred_at < %s AND id > %s ORDER BY id LIMIT %s""",
                (run.period, run.last_id, run.page_size),
            ).fetchall()
        if not rows:
            return
        ids = [record for record, _ in rows]
        # The cache first, the checkpoint second: a crash between them repeats a page, and skips none.
        queued = batches.put(ids, newest=max(incurred for _, incurred in rows))
        log("dispatched", queued=queued, duplicates=len(ids) - queued)
        with run.page() as page:
            page.last_id, page.processed = ids[-1], len(ids)


if __name__ == "__main__":
    main("dispatcher", dispatch)
