"""The slot, signal handling and a POST that raises on any error."""

import json
import os
import signal
import urllib.request
from datetime import UTC, datetime

SLOT = datetime.fromtimestamp(int(os.environ["JOB_NAME"].rpartition("-")[2]) * 60, UTC)
signal.signal(signal.SIGTERM, lambda *_: os._exit(143))


def post(url, body, key=None):
    headers = {"Content-Type": "application/json"} | ({"Idempotency-Key": key} if key else {})
    with urllib.request.urlopen(
        urllib.request.Request(url, json.dumps(body).encode(), headers), timeout=20
    ) as answer:
        return json.load(answer)
