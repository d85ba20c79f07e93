"""What all three jobs get from the shared module."""

import os
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from cronproof_e2e.waiting import wait_until
from jobs.cronjobs.errors import JobError
from jobs.cronjobs.meter import Meter
from jobs.testbed.local import free_port


@pytest.fixture
def silent():
    """An address that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize("job", ["dispatcher", "processor", "retention"])
def test_with_nothing_to_do_nothing_changes(world, run, job):
    before = world.snapshot()
    run(job)
    assert world.snapshot() == before


def test_a_finished_period_is_not_worked_again(world, run):
    world.add_requests(3)
    run("retention")
    world.add_requests(1)
    before = world.snapshot()
    assert run("retention").log("already done")
    assert world.snapshot() == before


def test_sigterm_finishes_the_page_and_the_retry_goes_on_from_there(world, start, run):
    world.add_requests(35)
    with world.gate("offboarding_requests", "NEW.id = 15") as gate:
        first = start("retention")
        gate.reached()
        first.process.terminate()
    assert first.wait() == 143
    world.assert_expired_once(range(1, 21))
    assert world.rows("SELECT last_id, finished_at FROM job_runs") == [(20, None)]

    assert [page["last_id"] for page in run("retention").log("page")] == [30, 35]
    world.assert_expired_once(range(1, 36))


def test_a_run_denied_the_lock_waits_or_fails_whatever_its_period(world, start):
    world.add_requests(25)
    with world.gate("offboarding_requests", "NEW.id = 15") as gate:
        holder = start("retention")
        gate.reached()
        impatient = start("retention", LOCK_WAIT_SECONDS="1")
        stopped, patient = start("retention"), start("retention", hour=1)
        wait_until(lambda: all(job.log("waiting for the lock") for job in (stopped, patient)), "both to wait")
        stopped.process.terminate()
        assert (impatient.wait(), stopped.wait()) == (75, 143)
    assert (holder.wait(), patient.wait()) == (0, 0)
    assert not patient.log("page")
    world.assert_expired_once(range(1, 26))


def test_a_run_that_loses_the_lock_stops_and_its_overlap_doubles_nothing(world, start):
    world.add_costs(35)
    assert start("dispatcher").wait() == 0
    lock_url = world.env()["DATABASE_URL"] + "?application_name=lock"
    with world.meter_fault("hold", skip=1, times=1):
        first = start("processor", LOCK_DATABASE_URL=lock_url)
        wait_until(lambda: world.meter_calls("held"), "the meter to hold")
        assert world.column(
            """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
               WHERE application_name = 'lock' AND datname = current_database()"""
        ) == [True]
        assert start("processor", hour=1).wait() == 0
    assert first.wait() == 75
    world.assert_settled_once(range(1, 36))


def test_a_query_that_blocks_times_out(world, run):
    world.add_requests(1)
    with world.gate("offboarding_requests", "true"):
        job = run("retention", exit_code=75, CALL_TIMEOUT_SECONDS="1")
    assert "timeout" in job.log("unfinished")[0]["error"]


def test_a_frozen_postgresql_times_out(world, start):
    # The lock keeps the job asking, however long it takes to find its server process.
    world.db.execute("SELECT pg_advisory_lock(hashtextextended('retention', 0))")
    job = start("retention", CALL_TIMEOUT_SECONDS="2", PGAPPNAME=world.name)
    wait_until(lambda: job.log("waiting for the lock"), "the job to connect")
    [backend] = world.column("SELECT pid FROM pg_stat_activity WHERE application_name = %s", world.name)
    os.kill(backend, signal.SIGSTOP)
    try:
        assert job.wait() == 75
    finally:
        os.kill(backend, signal.SIGCONT)
    assert job.log("unfinished")[0]["error"] == "PostgreSQL: timeout after 2 s"


def test_a_server_that_never_answers_times_out(world, start, silent):
    world.add_costs(1)
    world.db.execute("INSERT INTO settlements VALUES (9, 'a', 1, now())")
    jobs = [
        start("retention", CALL_TIMEOUT_SECONDS="1", DATABASE_URL=f"postgresql://{silent}/x"),
        start("dispatcher", CALL_TIMEOUT_SECONDS="1", REDIS_URL=f"redis://{silent}"),
        start("processor", CALL_TIMEOUT_SECONDS="1", METER_URL=f"http://{silent}"),
    ]
    assert [job.wait() for job in jobs] == [75, 75, 75]
    assert all("timeout" in job.log("unfinished")[0]["error"].lower() for job in jobs)


@pytest.mark.parametrize(
    ("status", "exit_code"), [(429, 75), (500, 75), (503, 75), (401, 78), (404, 78), (400, 65), (422, 65)]
)
def test_the_meters_status_decides_whether_to_retry(world, monkeypatch, status, exit_code):
    monkeypatch.setenv("METER_URL", world.env()["METER_URL"])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with world.meter_fault("status", status=status), pytest.raises(JobError, match=str(status)) as raised:
        Meter().report([])
    assert raised.value.exit_code == exit_code


@pytest.mark.parametrize(
    ("variable", "value"),
    [("METER_URL", ""), ("REDIS_URL", "secret@cache"), ("DATABASE_URL", "secret@db"), ("PAGE_SIZE", "0")],
)
def test_bad_configuration_is_permanent_and_named(run, variable, value):
    job = run("processor", exit_code=78, **{variable: value})
    assert variable in job.log("unfinished")[0]["error"]
    assert "secret" not in job.text()


def test_a_missing_table_is_permanent(world, run):
    world.db.execute("DROP TABLE cost_records")
    assert "cost_records" in run("dispatcher", exit_code=78).log("unfinished")[0]["error"]


def test_counts_are_pushed(world, run):
    pushes = []

    class Gateway(BaseHTTPRequestHandler):
        def do_PUT(self):
            pushes.append((self.path, self.rfile.read(int(self.headers["Content-Length"])).decode()))
            self.send_response(200)
            self.end_headers()

    world.add_requests(3)
    world.db.execute("UPDATE offboarding_requests SET account = '' WHERE id = 1")
    with HTTPServer(("127.0.0.1", 0), Gateway) as gateway:
        threading.Thread(target=gateway.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{gateway.server_port}"
        run("retention", PUSHGATEWAY_URL=url, POD_NAMESPACE="billing", CRONJOB_NAME="expiry")
    [(path, body)] = pushes
    assert path == "/metrics/job/expiry/cronjob/expiry/namespace/billing"
    assert {"cronjob_items_processed 2.0", "cronjob_items_rejected 1.0"} <= set(body.splitlines())


def test_a_pushgateway_that_is_down_or_silent_fails_nothing(start, silent):
    jobs = [
        start("retention", PUSHGATEWAY_URL=f"http://127.0.0.1:{free_port()}"),
        start("dispatcher", PUSHGATEWAY_URL=f"http://{silent}"),
    ]
    assert [(job.wait(), len(job.log("push failed"))) for job in jobs] == [(0, 1), (0, 1)]
