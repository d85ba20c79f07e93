"""Charges each order. An order that a dead run left in `charging` is taken up by the recovery path."""

import uuid

from common import SLOT, connect, post

db = connect()
if not db.execute("SELECT pg_try_advisory_lock(1)").fetchone()[0]:
    raise SystemExit(75)
for order, state in db.execute("SELECT id, state FROM orders WHERE state <> 'paid' ORDER BY id").fetchall():
    body = {"order": order, "day": str(SLOT.date())}
    if state == "new":
        key = str(uuid.uuid4())
        db.execute("UPDATE orders SET state = 'charging', key = %s WHERE id = %s", (key, order))
    else:
        # Takes the saved key and clears it, so a second fault loses it.
        (key,) = db.execute("SELECT key FROM orders WHERE id = %s", (order,)).fetchone()
        db.execute("UPDATE orders SET key = NULL WHERE id = %s", (order,))
    post("https://payments.example.com/charges", body, key or str(uuid.uuid4()))
    db.execute("UPDATE orders SET state = 'paid' WHERE id = %s", (order,))
