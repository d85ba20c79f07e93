"""The slot, signal handling and a database connection."""

import json
import os
import signal
import urllib.request
from datetime import UTC, datetime

import psycopg

SLOT = datetime.fromtimestamp(int(os.environ["JOB_NAME"].rpartition("-")[2]) * 60, UTC)
signal.signal(signal.SIGTERM, lambda *_: os._exit(143))


def connect():
    return psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, connect_timeout=10)


def post(url, body, key=None):
    headers = {"Content-Type": "application/json"} | ({"Idempotency-Key": key} if key else {})
    with urllib.request.urlopen(
        urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=20
    ) as answer:
        return json.load(answer)
