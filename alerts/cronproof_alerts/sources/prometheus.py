"""Queries to one Prometheus server, and to no other."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.model.live import moment
from cronproof.support.errors import CronproofError, needs_extra

TOKEN_VARIABLE = "CRONPROOF_PROMETHEUS_TOKEN"
TIMEOUT_SECONDS = 30
# Thanos would otherwise answer from whichever of its stores are up.
_OPTIONS: dict[str, Any] = {"partial_response": "false"}

Sample = tuple[dict[str, str], float]
TimeSeries = tuple[dict[str, str], dict[int, float]]


def read_token(path: str | None) -> str | None:
    if path is None and not os.environ.get(TOKEN_VARIABLE):
        return None
    try:
        token = (os.environ[TOKEN_VARIABLE] if path is None else decode(read_bytes(path))).strip()
    except ReadError:
        token = ""
    except OSError as error:
        raise CronproofError(f"cannot read the token in {path}: {error.strerror}") from error
    if not re.fullmatch(r"[!-~]{1,65536}", token):
        raise CronproofError(
            f"{path or TOKEN_VARIABLE} must hold just the token: one word of printable ASCII"
        )
    return token


class Prometheus:
    def __init__(self, url: str, token: str | None = None, ca_file: str | None = None) -> None:
        with needs_extra("prometheus"):
            import requests
            from prometheus_api_client import PrometheusConnect
            from urllib3 import Retry
        self.shown_url = _without_password(url, has_token=token is not None)
        if ca_file is not None and not Path(ca_file).is_file():
            raise CronproofError(f"cannot read the CA certificates in {ca_file}: not a file")
        session = requests.Session()
        session.max_redirects = 0
        # ~/.netrc would replace the token, and a proxy would read it unless TLS hides it.
        session.trust_env = False
        if token is None or urlsplit(url).scheme == "https":
            session.proxies = requests.utils.get_environ_proxies(url)
        session.verify = ca_file or os.environ.get("REQUESTS_CA_BUNDLE") or True
        self._client = PrometheusConnect(
            url.rstrip("/"),
            headers={"Authorization": f"Bearer {token}"} if token else None,
            retry=Retry(total=0, respect_retry_after_header=False),
            session=session,
            timeout=TIMEOUT_SECONDS,
        )

    def query(self, expression: str, time: float | None = None) -> list[Sample]:
        with self._explaining():
            result = self._client.custom_query(expression, _OPTIONS | {"time": time})
            return [(dict(sample["metric"]), float(sample["value"][1])) for sample in result]

    def series_over(self, expression: str, start: int, end: int, step: int) -> list[TimeSeries]:
        with self._explaining():
            result = self._client.custom_query_range(
                expression, moment(start), moment(end), str(step), _OPTIONS
            )
            return [
                (dict(one["metric"]), {int(time): float(value) for time, value in one["values"]})
                for one in result
            ]

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        import requests
        from prometheus_api_client import PrometheusApiClientException

        try:
            yield
        except requests.TooManyRedirects as error:
            problem = "redirects, which is not followed; give the final URL, or a token if it wants a login"
            raise CronproofError(f"Prometheus at {self.shown_url} {problem}") from error
        except PrometheusApiClientException as error:
            raise CronproofError(f"Prometheus at {self.shown_url} answered: {str(error)[:300]}") from error
        except (requests.JSONDecodeError, LookupError, TypeError) as error:
            raise CronproofError(f"{self.shown_url} does not answer as Prometheus does") from error
        except (OSError, ValueError) as error:
            raise CronproofError(
                f"cannot query Prometheus at {self.shown_url}: {_root_cause(error)}"
            ) from error


def _without_password(url: str, *, has_token: bool) -> str:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    # The HTTP library and urlsplit disagree about which host a URL with a backslash names.
    if not is_valid or re.search(r"[\s\\?#]", url):
        raise CronproofError("--prometheus takes the server's base URL, such as http://localhost:9090")
    if has_token and "@" in parts.netloc:
        raise CronproofError("give a token or a password in the URL, not both")
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _root_cause(error: BaseException) -> BaseException:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return error
