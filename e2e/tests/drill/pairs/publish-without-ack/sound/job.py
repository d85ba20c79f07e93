"""Publishes three messages, as AMQP without confirms or NATS does: a publish has no answer."""

import socket

from common import SLOT

broker = socket.create_connection(("broker", 4222), timeout=20).makefile("rwb", buffering=0)
broker.write(b"HELLO\n")
assert broker.readline() == b"OK\n"
broker.write("".join(f"PUB order {order} for {SLOT.date()}\n" for order in (1, 2, 3)).encode())
broker.write(b"FLUSH\n")
assert broker.readline() == b"OK\n"
