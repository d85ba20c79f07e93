"""Reading the objects that jobs need. Each is asked for once, and no Secret's value is kept."""

import re
from functools import cache
from typing import Any

from cronproof.kube.connection import ApiError, Connection, unless_status

# Not even metadata: after `kubectl apply`, an annotation holds all of a Secret's data.
_ROW_ONLY = {
    "headers": {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"},
    "query": {"includeObject": "None"},
}


class Forbidden(Exception):
    """The user has no right to ask. An admission controller's 403 is an answer, and stays an ApiError."""


class ClusterReader:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._answer = cache(self._ask)

    def exists(self, url: str) -> bool:
        return self._get(url, is_row_only=True) is not None

    def read(self, url: str) -> dict[str, Any] | None:
        return self._get(url, is_row_only=False)

    def items(self, url: str) -> list[dict[str, Any]]:
        return (self.read(url) or {}).get("items") or []

    def send(self, method: str, url: str, **options: Any) -> dict[str, Any]:
        """Raises Forbidden or ApiError."""
        try:
            return self.connection.request(method, url, **options)
        except ApiError as error:
            denial = re.search(r'cannot (\w+) resource "([^"]+)"', error.reason)
            if error.status == 403 and denial:
                raise Forbidden(f"you may not {denial[1]} {denial[2]}") from error
            raise

    def _get(self, url: str, *, is_row_only: bool) -> dict[str, Any] | None:
        answer = self._answer(url, is_row_only)
        if isinstance(answer, str):
            raise Forbidden(answer)
        return answer

    def _ask(self, url: str, is_row_only: bool) -> dict[str, Any] | str | None:
        try:
            with unless_status(404):
                found = self.send("GET", url, **(_ROW_ONLY if is_row_only else {}))
                is_secret = found.get("kind") == "Secret"
                return {"data": dict.fromkeys(found.get("data") or ())} if is_secret else found
        except Forbidden as error:
            return str(error)
        return None
