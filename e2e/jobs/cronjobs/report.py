"""What a run tells the outside: JSON logs, and counts for Prometheus."""

import json
import logging
import os
import threading
from datetime import UTC, datetime

PUSH_TIMEOUT_SECONDS = 3


def log(event: str, level: str = "info", **fields: object) -> None:
    line = {"time": datetime.now(UTC), "level": level, "event": event, **fields}
    # Not print, which a signal handler must not call while the program is in it.
    os.write(1, json.dumps(line, default=_text).encode() + b"\n")


def _text(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


class JsonHandler(logging.Handler):
    """Puts what the libraries log in the same form."""

    def emit(self, record: logging.LogRecord) -> None:
        log(record.getMessage(), record.levelname.lower(), logger=record.name)


def push_counts(job: str, processed: int, rejected: int) -> None:
    """Push to PUSHGATEWAY_URL, if it is set. Monitoring that is down never fails or stalls the job."""
    if not (url := os.environ.get("PUSHGATEWAY_URL")):
        return
    from prometheus_client import CollectorRegistry, Gauge, push_to_gateway

    registry = CollectorRegistry()
    Gauge("cronjob_items_processed", "Items processed in the last period", registry=registry).set(processed)
    Gauge("cronjob_items_rejected", "Items set aside in the last period", registry=registry).set(rejected)
    cronjob = os.environ.get("CRONJOB_NAME") or job
    group = {"namespace": os.environ.get("POD_NAMESPACE", ""), "cronjob": cronjob}

    def push() -> None:
        try:
            push_to_gateway(url, cronjob, registry, group, timeout=None)
        except Exception as error:
            log("push failed", "warning", error=error)

    # A thread, because a socket timeout bounds neither the DNS look-up nor an answer that trickles in.
    thread = threading.Thread(target=push, daemon=True)
    thread.start()
    thread.join(PUSH_TIMEOUT_SECONDS)
    if thread.is_alive():
        log("push failed", "warning", error=f"no answer in {PUSH_TIMEOUT_SECONDS} s")
