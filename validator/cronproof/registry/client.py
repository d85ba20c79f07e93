"""Read from registries with Docker's credentials. oras answers challenges, and docker finds logins."""

import hashlib
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookiejar import DefaultCookiePolicy
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from cronproof.registry.reference import DOCKER_HUB, ImageReference
from cronproof.support.errors import CronproofError, needs_extra
from cronproof.support.urls import is_loopback

with needs_extra("registry"):
    import docker.auth
    import docker.errors
    import oras.auth
    import requests
    from requests.adapters import HTTPAdapter
    from urllib3.util import Retry

TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 30  # a quota that lasts for hours is reported, not waited for
_MOST_CHALLENGES = 3  # in one chain of redirects

# Without the two index types, a registry answers with one platform's image.
_ACCEPT = {
    "Accept": "application/vnd.oci.image.index.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.v2+json"
}

logging.getLogger("oras.logger").disabled = True  # its advice is for its own command line
warnings.filterwarnings("ignore", "docker-credential-", module="docker")  # an error follows


class RegistryError(CronproofError):
    pass


class ImageManifest(NamedTuple):
    digest: str
    content: bytes


class _BoundedRetry(Retry):
    def get_retry_after(self, response: Any) -> float | None:
        wait = super().get_retry_after(response)
        if wait and wait > LONGEST_WAIT_SECONDS:
            raise RegistryError(f"the registry is limiting requests, and asks to try again in {wait:.0f} s")
        return wait


class _GuardedAdapter(HTTPAdapter):
    def send(self, request: Any, *args: Any, **options: Any) -> requests.Response:
        # The token service's address is the registry's to choose.
        url = urlsplit(request.url)
        if is_loopback(f"//{url.netloc}"):
            options["proxies"] = {}
        elif url.scheme == "http" and "Authorization" in request.headers:
            raise RegistryError("the registry asks for credentials over plain HTTP")
        options["timeout"] = TIMEOUT_SECONDS
        answer = super().send(request, *args, **options)
        # Raised here, since oras takes any failure of a token service for a refusal.
        if answer.status_code == 429 or answer.status_code >= 500:
            answer.close()
            fault = "is limiting requests" if answer.status_code == 429 else "has a fault of its own"
            raise RegistryError(f"{url.hostname} {fault} (HTTP {answer.status_code}); try again later")
        return answer


class Registries:
    """Every method raises RegistryError."""

    def __init__(self) -> None:
        self._sessions: dict[str, tuple[requests.Session, str]] = {}
        self._unreachable: dict[str, RegistryError] = {}
        self._logins: dict[str, tuple[str, str] | None] = {}
        self._grants: dict[tuple[str, str], dict[str, str]] = {}

    def digest(self, reference: ImageReference) -> str:
        """What the tag points at now: the index, for an image with several platforms."""
        tagged = reference._replace(digest="")
        with _explained(reference.host):
            # Docker Hub does not count a HEAD as a pull.
            answer = self._request("HEAD", tagged, f"manifests/{reference.tag or 'latest'}")
        digest = answer.headers.get("Docker-Content-Digest", "")
        is_sound = len(digest) == 71 and digest.rstrip("0123456789abcdef") == "sha256:"
        return digest if is_sound else self.manifest(tagged).digest

    def manifest(self, reference: ImageReference) -> ImageManifest:
        with _explained(reference.host):
            name = reference.digest or reference.tag or "latest"
            answer = self._request("GET", reference, f"manifests/{name}")
            content = answer.content
        media_type = answer.headers.get("Content-Type", "").partition(";")[0]
        if b'"schemaVersion"' not in content:
            raise RegistryError(f"{reference.host} answered with {media_type or 'data'}, not with a manifest")
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        if reference.digest and digest != reference.digest:
            raise RegistryError(f"{reference.host} sent a manifest that does not match {reference.digest}")
        return ImageManifest(digest, content)

    def download(self, reference: ImageReference, digest: str, path: Path) -> None:
        """Writes a blob of the reference's repository to `path`, and checks it."""
        checksum = hashlib.sha256()
        with (
            _explained(reference.host),
            self._request("GET", reference, f"blobs/{digest}") as answer,
            path.open("wb") as file,
        ):
            for chunk in answer.iter_content(2**20):
                checksum.update(chunk)
                file.write(chunk)
        if f"sha256:{checksum.hexdigest()}" != digest:
            path.unlink()
            raise RegistryError(f"{reference.host} sent a blob that does not match {digest}")

    def _request(self, method: str, reference: ImageReference, resource: str) -> requests.Response:
        session, base = self._session(reference.host)
        url = f"{base}/v2/{reference.path}/{resource}"
        asked: set[str] = set()
        while True:
            scope = urlsplit(url).netloc, reference.path
            answer = session.request(method, url, headers=_ACCEPT | self._grants.get(scope, {}), stream=True)
            if answer.status_code == 200:
                return answer
            answer.close()
            # A redirect may have led to another registry, which gets its own login and never this one's.
            url, challenger = answer.url, urlsplit(answer.url).netloc
            host = reference.host if challenger == urlsplit(base).netloc else challenger
            if answer.status_code != 401 or challenger in asked or len(asked) == _MOST_CHALLENGES:
                raise RegistryError(self._refusal(answer, host, reference))
            asked.add(challenger)
            self._grants[challenger, reference.path] = self._answer(answer, host, session)

    def _answer(self, challenge: requests.Response, host: str, session: requests.Session) -> dict[str, str]:
        header, login = challenge.headers.get("WWW-Authenticate", "").lower(), self._login(host)
        wants_token = header.startswith("bearer") and 'realm="' in header
        if not (wants_token or login):
            return {}
        backend = oras.auth.get_auth_backend(
            "token" if wants_token else "basic", session, insecure=challenge.url.startswith("http:")
        )
        if login:
            backend.set_basic_auth(*login)
        return dict(backend.authenticate_request(challenge, {})[0])

    def _login(self, host: str) -> tuple[str, str] | None:
        if host not in self._logins:
            try:
                found = docker.auth.load_config().resolve_authconfig(host) or {}
            except (docker.errors.DockerException, docker.credentials.StoreError, ValueError) as error:
                raise RegistryError(f"cannot get Docker's credentials for {host}: {error}") from error
            login = {key.lower(): value for key, value in found.items()}
            # Azure's registries keep a token under a user name of zeros, and take it as that user's password.
            user = login.get("username") or "00000000-0000-0000-0000-000000000000"
            password = login.get("password") or login.get("identitytoken")
            self._logins[host] = (user, password) if password else None
        return self._logins[host]

    def _session(self, host: str) -> tuple[requests.Session, str]:
        if host in self._unreachable:
            raise self._unreachable[host]
        if host not in self._sessions:
            try:
                with _explained(host):
                    self._sessions[host] = _connect("registry-1.docker.io" if host == DOCKER_HUB else host)
            except RegistryError as error:
                self._unreachable[host] = error
                raise
        return self._sessions[host]

    def _refusal(self, answer: requests.Response, host: str, reference: ImageReference) -> str:
        status = answer.status_code
        if status == 404:
            return f"{host} has no {reference}"
        if status in (401, 403) and self._logins.get(host):
            return f"{host} refused your credentials for {reference.path}, or has no such repository"
        if status in (401, 403):
            return f"{host} wants a login for {reference.path}, if it exists; run: docker login {host}"
        return f"{host} answered {status} {answer.reason}"


def _connect(host: str) -> tuple[requests.Session, str]:
    session = requests.Session()
    session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))  # Harbor would then want a CSRF token
    session.auth = lambda request: request  # keeps ~/.netrc from replacing a token
    retries = _BoundedRetry(
        4,
        connect=1,
        other=0,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=0.5,
        raise_on_status=False,
    )
    for prefix in ("http://", "https://"):
        session.mount(prefix, _GuardedAdapter(max_retries=retries))
    try:
        session.get(f"https://{host}/v2/")
    except requests.exceptions.SSLError as error:
        # As Docker does, accept plain HTTP on loopback and nowhere else.
        if not is_loopback(f"//{host}") or "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise
        return session, f"http://{host}"
    return session, f"https://{host}"


@contextmanager
def _explained(host: str) -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        hint = "; name its CA in REQUESTS_CA_BUNDLE" if "CERTIFICATE_VERIFY_FAILED" in str(cause) else ""
        raise RegistryError(f"cannot reach {host}: {cause}{hint}") from error
