"""The client of the billing meter, which counts each idempotency key once."""

import http.client
import json
import urllib.error
import urllib.request
from typing import TypedDict

from .connections import timeout
from .errors import BadDataError, ConfigError, JobError, TransientError, setting


class Usage(TypedDict):
    idempotency_key: str
    account: str
    amount_cents: int
    period: str


class Meter:
    def __init__(self) -> None:
        self._url = setting("METER_URL").rstrip("/") + "/usage"
        if not self._url.startswith(("http://", "https://")):
            raise ConfigError("METER_URL must start with http:// or https://")

    def report(self, usage: list[Usage]) -> dict[str, str]:
        """Send the usage, and return the meter's reason for each key that it refused."""
        body = json.dumps({"usage": usage}).encode()
        request = urllib.request.Request(self._url, body, {"Content-Type": "application/json"})
        try:
            with urllib.request.urlopen(request, timeout=timeout()) as response:
                return dict(json.load(response)["refused"])
        except urllib.error.HTTPError as error:
            raise _kind(error.code)(f"the meter answered {error.code} {error.reason}") from error
        except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError) as error:
            # The meter may have counted it. The retry sends the same keys, so it need not know.
            raise TransientError(f"no answer from the meter: {error!r}") from error


def _kind(status: int) -> type[JobError]:
    if status >= 500 or status in (408, 409, 425, 429):
        return TransientError
    return BadDataError if status in (400, 422) else ConfigError
