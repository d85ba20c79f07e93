from datetime import UTC, datetime, timedelta

import psycopg

from cronproof_e2e.waiting import wait_until
from jobs.testbed import JOBS_FOLDER

SLOT = datetime(2025, 3, 1, tzinfo=UTC)


def test_selects_by_status_and_deadline(world, run):
    world.add_requests(3, retain_until=SLOT)
    world.add_requests(1, retain_until=SLOT + timedelta(seconds=1))
    world.db.execute("UPDATE offboarding_requests SET status = 'cancelled' WHERE id = 2")
    world.db.execute("UPDATE offboarding_requests SET account = NULL WHERE id = 3")
    run("retention")
    assert world.events() == [
        {"type": "retention.expired", "request_id": "1", "account": "account-1", "period": SLOT.isoformat()}
    ]
    statuses = world.column("SELECT status FROM offboarding_requests ORDER BY id")
    assert statuses == ["expired", "cancelled", "rejected", "retained"]
    assert world.rows("SELECT item, reason FROM rejected_items") == [("request 3", "no account")]


def test_one_event_each_after_death_before_and_after_the_publish(world, start, run):
    world.add_requests(35)
    with world.gate("retention_events", "NEW.request_id = 15", at_commit=True) as gate:
        before = start("retention")
        gate.reached()
        before.kill()
    wait_until(lambda: world.checkpoint("retention") == 20, "the commit")
    assert len(world.events()) == 10

    with world.gate("retention_events", "NEW.request_id = 25 AND NEW.published") as gate:
        after = start("retention")
        gate.reached()
        after.kill()
    assert len(world.events()) == 30

    next_period = run("retention", hour=1)
    assert [page["duplicates"] for page in next_period.log("published")] == [10, 0]
    world.assert_expired_once(range(1, 36))


def test_a_request_extended_during_the_run_is_not_expired(world, start):
    world.add_requests(3)
    with psycopg.connect(world.env()["DATABASE_URL"]) as support:
        support.execute("UPDATE offboarding_requests SET retain_until = '2030-01-01Z' WHERE id = 2")
        job = start("retention")
        blocked = "SELECT pid FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))"
        wait_until(lambda: world.rows(blocked, support.info.backend_pid), "the job to wait for the row")
    assert job.wait() == 0
    world.assert_expired_once([1, 3])


def test_the_sample_data(world, run):
    world.db.execute((JOBS_FOLDER / "seed.sql").read_text())
    ended = run("retention", PAGE_SIZE="500").log("ended")[0]
    assert (ended["processed"], ended["rejected"]) == (1798, 2)
    world.assert_expired_once([n for n in range(1, 2001) if n % 10 and n % 1000 != 13])
