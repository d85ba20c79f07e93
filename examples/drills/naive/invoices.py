"""Write each customer's invoice for the day. This is how such a job usually starts out."""

import os
from datetime import UTC, datetime

import psycopg

day = datetime.now(UTC).date()

with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as db:
    for name, cents in db.execute("SELECT name, cents FROM customers ORDER BY name").fetchall():
        db.execute("INSERT INTO invoices (customer, day, cents) VALUES (%s, %s, %s)", (name, day, cents))
        print(f"billed {name} for {day}")
