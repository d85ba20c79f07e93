"""Write each customer's invoice for the day: once, however often, late or roughly the job is run."""

import os
import signal
import sys
from datetime import UTC, datetime

import psycopg

# The period is the slot, which ends the Job's name in Unix minutes, and not the clock.
minutes = int(os.environ["JOB_NAME"].rpartition("-")[2])
day = datetime.fromtimestamp(minutes * 60, UTC).date()

# Each invoice is whole or absent, so the job may stop anywhere. It must only not call that a success.
signal.signal(signal.SIGTERM, lambda *_: os._exit(143))

# The timeout is the client's own, as a server that hangs enforces none. Each call winds it up again.
signal.signal(signal.SIGALRM, lambda *_: os._exit(75))
timeout = int(os.environ["TIMEOUT_SECONDS"])

try:
    signal.alarm(timeout)
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db:
        for name, cents in db.execute("SELECT name, cents FROM customers ORDER BY name").fetchall():
            signal.alarm(timeout)
            # The table's unique key decides whether this invoice exists already.
            written = db.execute(
                """INSERT INTO invoices (customer, day, cents) VALUES (%s, %s, %s)
                   ON CONFLICT (customer, day) DO NOTHING""",
                (name, day, cents),
            ).rowcount
            print(f"{'billed' if written else 'had already billed'} {name} for {day}")
except psycopg.ProgrammingError as error:
    # A bad address or a missing table: no retry mends it, and the CronJob knows this exit code.
    print(error, file=sys.stderr)
    sys.exit(78)
