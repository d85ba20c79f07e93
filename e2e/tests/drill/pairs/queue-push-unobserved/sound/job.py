"""Writes each invoice once, and queues a mail about it."""

import socket

from common import SLOT, connect

db = connect()
cache = socket.create_connection(("queue", 6379), timeout=20).makefile("rwb", buffering=0)
for customer in 1, 2, 3:
    db.execute("INSERT INTO invoices VALUES (%s, %s) ON CONFLICT DO NOTHING", (customer, SLOT.date()))
    words = ["SADD", "mails", f"{customer}:{SLOT.date()}"]
    cache.write(("*3\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)).encode())
    assert cache.readline().startswith(b":")
