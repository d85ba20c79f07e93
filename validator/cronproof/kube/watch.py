"""Following a collection: a list, then a watch, and a new list whenever the server has forgotten."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from cronproof.kube.connection import ApiError, Connection, ConnectionLost

_ANSWER_MARGIN = 20
_PAUSE = 1  # before asking again a server that ends each watch at once


class WatchEvent(NamedTuple):
    """`listed` gives all the objects afresh, and must be read through. `current` gives none: a watch has
    ended in good order, which is the only proof that a quiet one was alive.
    """

    kind: Literal["listed", "changed", "deleted", "current"]
    items: Iterable[dict[str, Any]] = ()


def watch(
    connection: Connection, path: str, query: Mapping[str, str], seconds: int, version: str = ""
) -> Iterator[WatchEvent]:
    """Each watch lasts `seconds`. With a `version`, there is no first list. Raises CronproofError."""

    def listed() -> Iterator[dict[str, Any]]:
        nonlocal version
        for page in connection.pages(path, **query):
            version = page["metadata"]["resourceVersion"]
            yield from page["items"]

    while True:
        if not version:
            yield WatchEvent("listed", listed())
        asked = {**query, "watch": 1, "allowWatchBookmarks": "true", "timeoutSeconds": seconds}
        started = time.monotonic()
        try:
            for line in connection.lines(
                path, asked | {"resourceVersion": version}, seconds + _ANSWER_MARGIN
            ):
                event = json.loads(line)
                version = "" if event["type"] == "ERROR" else event["object"]["metadata"]["resourceVersion"]
                if not version:
                    break
                if event["type"] != "BOOKMARK":
                    yield WatchEvent(
                        "deleted" if event["type"] == "DELETED" else "changed", [event["object"]]
                    )
        except ApiError as error:
            if error.status != 410:
                raise
            version = ""
        except ValueError as error:
            raise ConnectionLost(f"the watch of {path} was cut short") from error
        if time.monotonic() - started < seconds / 2:
            time.sleep(_PAUSE)
        elif version:
            yield WatchEvent("current")
