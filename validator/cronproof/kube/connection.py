"""A connection to the API server that speaks plain JSON and fails with a clear message."""

import argparse
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlencode, urlsplit

from cronproof.support.errors import CronproofError, needs_extra

PAGE_SIZE = 500
TIMEOUT_SECONDS = 30
PAUSES = (0.2, 0.5, 1, 2, 4)  # before each retry, unless the server names a time
LONGEST_PAUSE = 30

_PASSING_FAULTS = (500, 502, 503, 504)
# What OpenSSL says of certificates that only the strict checks of Python 3.13 refuse.
_STRICT_REFUSALS = ("Key Identifier", "key usage extension", "not marked critical")


class ApiError(CronproofError):
    """The API server answered with an error status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"the cluster answered {status}: {message}")
        self.status = status
        self.reason = message


class ConnectionLost(CronproofError):
    """An answer had begun, and broke off."""


@contextmanager
def unless_status(status: int) -> Iterator[None]:
    """Go on after the block if the server answers with this error, such as 404 or 403."""
    try:
        yield
    except ApiError as error:
        if error.status != status:
            raise


def add_connection_flags(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--context", metavar="NAME", help="the kubeconfig context to use")
    parser.add_argument("--kubeconfig", metavar="FILE", help="the kubeconfig file to use")


class Connection:
    """Raw JSON, because the client's typed models are slow and drop fields that they do not know."""

    def __init__(self, kubeconfig: str | None = None, context: str | None = None) -> None:
        with needs_extra("cluster"):
            from kubernetes import client
            from urllib3 import HTTPHeaderDict

            from cronproof.kube.kubeconfig import load
        try:
            self._settings, self.default_namespace, self.impersonation = load(kubeconfig, context)
            self.client = client.ApiClient(self._settings)
        except Exception as error:  # the loader lets YAML, OS and plugin errors through
            raise CronproofError(f"cannot load the kubeconfig {kubeconfig or ''}: {error}") from error
        # Added below the client, so that its typed calls impersonate too. A header may repeat.
        self._pool = self.client.rest_client.pool_manager
        send = self._pool.request
        self._pool.request = lambda *target, headers, **options: send(
            *target, headers=HTTPHeaderDict([*headers.items(), *self.impersonation]), **options
        )

    def open(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, object] | None = None,
        body: object = None,
        headers: Mapping[str, str] | None = None,
        timeout: float | None = TIMEOUT_SECONDS,
    ) -> Any:
        """Send a request and return urllib3's response, unread.

        A 429 means that nothing was done, so it is always retried. After a 5xx a write may have been
        carried out, so it is retried only if doing it twice is the same as doing it once.
        urllib3's `Retry` would repeat any 503 that has a Retry-After.
        """
        import urllib3

        sent = {"Accept": "application/json", "Content-Type": "application/json", **(headers or {})}
        is_repeatable = "dryRun" in (query or ()) or not (
            method == "POST" or "json-patch" in sent["Content-Type"]
        )
        pauses = iter(PAUSES)
        while True:
            try:
                response = self._pool.request(
                    method,
                    self._settings.host + path + (f"?{urlencode(query)}" if query else ""),
                    body=None if body is None else json.dumps(body),
                    headers=sent | self._credentials(),
                    timeout=urllib3.Timeout(connect=10, read=timeout),
                    preload_content=False,
                )
                if response.status < 400:
                    return response
                message = _status_message(response.data)
            except (urllib3.exceptions.HTTPError, OSError) as error:
                raise self._unreachable(getattr(error, "reason", None) or error) from error
            if response.status in _PASSING_FAULTS and not is_repeatable:
                raise ApiError(response.status, f"{message} (the request may still have been carried out)")
            pause = next(pauses, None)
            if pause is None or response.status not in (429, *_PASSING_FAULTS):
                raise ApiError(response.status, message)
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else pause)

    def request(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """Send a request, with the options of `open`, and return the JSON answer."""
        import urllib3

        try:
            answer = json.loads(self.open(method, path, **options).data)
        except (ValueError, urllib3.exceptions.HTTPError) as error:
            raise CronproofError(f"the cluster gave no readable answer for {path}: {error}") from error
        if not isinstance(answer, dict):
            raise CronproofError(f"the answer for {path} is not a Kubernetes object")
        return answer

    def items(self, path: str, **query: object) -> Iterator[dict[str, Any]]:
        """Every object of a list, a page at a time."""
        return (item for page in self.pages(path, **query) for item in page["items"] or ())

    def pages(self, path: str, **query: object) -> Iterator[dict[str, Any]]:
        query = {"limit": PAGE_SIZE, **query}
        while True:
            page = self.request("GET", path, query=query)
            items = page.get("items") or []
            if not (isinstance(items, list) and "items" in page and all(isinstance(i, dict) for i in items)):
                raise CronproofError(f"the answer for {path} is not a list: is this a Kubernetes API server?")
            yield page
            query["continue"] = (page.get("metadata") or {}).get("continue")
            if not query["continue"]:
                return

    def lines(self, path: str, query: Mapping[str, object], timeout: float | None) -> Iterator[bytes]:
        """An answer as it arrives, such as a log or a watch."""
        import urllib3

        response = self.open("GET", path, query=query, headers={"Accept": "*/*"}, timeout=timeout)
        try:
            yield from response
        except urllib3.exceptions.HTTPError as error:
            raise ConnectionLost(f"lost the connection to the cluster: {error}") from error
        finally:
            response.close()
            response.release_conn()

    def websocket(self, path: str, timeout: float | None = None) -> Any:
        """A `websocket.WebSocket` that speaks the channels of `exec` and `portforward`."""
        import ssl  # slow to import, and every command imports this module for its flags

        import websocket

        settings, proxy = self._settings, urlsplit(self._settings.proxy or "")
        tls = {
            "cert_reqs": ssl.CERT_REQUIRED if settings.verify_ssl else ssl.CERT_NONE,
            "ca_certs": settings.ssl_ca_cert,
            "certfile": settings.cert_file,
            "keyfile": settings.key_file,
            "server_hostname": settings.tls_server_name,
        }
        # Without a proxy of ours to bypass, the library would take one from the environment.
        route: dict[str, Any] = {"http_proxy_host": "unused", "http_no_proxy": ["*"]}
        if hasattr(self._pool, "proxy_url") or self._pool.proxy:
            route = {"http_proxy_host": proxy.hostname, "http_proxy_port": proxy.port}
            route["proxy_type"] = proxy.scheme if proxy.scheme.startswith("socks") else "http"
            route["http_proxy_auth"] = proxy.username and (proxy.username, unquote(proxy.password or ""))
        try:
            opened = websocket.create_connection(
                settings.host.replace("http", "ws", 1) + path,
                timeout=TIMEOUT_SECONDS,
                header=[": ".join(pair) for pair in (*self._credentials().items(), *self.impersonation)],
                subprotocols=["v4.channel.k8s.io"],
                sslopt={key: value for key, value in tls.items() if value is not None},
                **route,
            )
        except websocket.WebSocketBadStatusException as error:
            raise ApiError(error.status_code, _status_message(error.resp_body or b"")) from error
        except Exception as error:  # the SOCKS library's errors have no common base
            raise self._unreachable(error) from error
        opened.settimeout(timeout)
        return opened

    def _credentials(self) -> dict[str, str]:
        try:
            current = self._settings.auth_settings().values()
        except ValueError as error:
            raise CronproofError(f"cannot renew the kubeconfig's credentials: {error}") from error
        return {auth["key"]: auth["value"] for auth in current if auth["value"]}

    def _unreachable(self, cause: object) -> CronproofError:
        if any(words in str(cause) for words in _STRICT_REFUSALS):
            cause = (
                f"{cause}. Python 3.13 and later refuse such a certificate, though kubectl accepts it: "
                "renew the cluster's CA, or install cronproof with Python 3.12"
            )
        return CronproofError(f"cannot reach the cluster at {self._settings.host}: {cause}")


def _status_message(body: bytes) -> str:
    try:
        return str(json.loads(body)["message"])
    except (ValueError, KeyError, TypeError):
        return body[:200].decode(errors="replace")
