"""An image reference, read as a container runtime reads it."""

from typing import NamedTuple

from cronproof.support.errors import CronproofError
from cronproof.support.lazy_regex import lazy_regex
from cronproof.support.words import quoted

DOCKER_HUB = "docker.io"

_PART = r"[a-z0-9]++(?:(?:\.|__?|-+)[a-z0-9]++)*+"
_HOST = r"(?:[A-Za-z0-9][-A-Za-z0-9.]*+|\[[0-9a-fA-F:]+\])(?::[0-9]+)?"
_NAME = lazy_regex(rf"(?a)(?:{_HOST}/)?{_PART}(?:/{_PART})*+(?::\w[-\w.]{{0,127}})?")
_DIGEST = lazy_regex(r"sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}")


class InvalidReference(CronproofError):
    pass


class ImageReference(NamedTuple):
    repository: str  # as written, with or without a registry
    tag: str = ""
    digest: str = ""

    def __str__(self) -> str:
        return f"{self.tagged}@{self.digest}" if self.digest else self.tagged

    @property
    def tagged(self) -> str:
        """Without the digest."""
        return f"{self.repository}:{self.tag}" if self.tag else self.repository

    @property
    def host(self) -> str:
        return self._host_and_path()[0]

    @property
    def path(self) -> str:
        return self._host_and_path()[1]

    @property
    def full_repository(self) -> str:
        """As a container runtime completes it: `busybox` is `docker.io/library/busybox`."""
        return "/".join(self._host_and_path())

    @property
    def basename(self) -> str:
        """The repository's last part."""
        return self.repository.rpartition("/")[2]

    @property
    def default_pull_policy(self) -> str:
        return "Always" if self.tag == "latest" or not (self.tag or self.digest) else "IfNotPresent"

    def _host_and_path(self) -> tuple[str, str]:
        host, _, path = self.repository.partition("/")
        if not path or not ("." in host or ":" in host or host == "localhost" or host != host.lower()):
            host, path = DOCKER_HUB, self.repository
        if host in (DOCKER_HUB, "index.docker.io"):
            return DOCKER_HUB, path if "/" in path else f"library/{path}"
        return host, path


def split_reference(text: str) -> ImageReference:
    """The parts of any text, even one with a placeholder or a fault."""
    tagged, _, digest = text.partition("@")
    repository, colon, tag = tagged.rpartition(":")
    is_tag = colon and "/" not in tag  # and not a registry's port
    return ImageReference(repository, tag, digest) if is_tag else ImageReference(tagged, "", digest)


def has_valid_name(text: str) -> bool:
    """Whether all that comes before the digest is well formed."""
    return bool(_NAME.fullmatch(text.partition("@")[0]))


def is_digest(text: str) -> bool:
    return bool(_DIGEST.fullmatch(text))


def parse_reference(text: str) -> ImageReference:
    """Raises InvalidReference."""
    reference = split_reference(text)
    if not has_valid_name(text) or ("@" in text and not is_digest(reference.digest)):
        raise InvalidReference(f"{quoted(text)} is not an image reference such as registry.test/app:1.2")
    return reference
