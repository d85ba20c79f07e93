"""Finding the files in which an image lists the certificate authorities that it trusts."""

import re
import tarfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

# The system's, certifi's, and those that libraries such as Stripe's and botocore carry along.
_BUNDLE = re.compile(r".*/(ca-certificates\.crt|ca-bundle\.crt|tls-ca-bundle\.pem|cacert\.pem|ssl/cert\.pem)")
_MOST = 30  # each becomes a mount


def bundles_in_layers(layers: Iterable[Path]) -> list[str]:
    found = []
    for layer in layers:
        with layer.open("rb") as file:
            found += _bundles(file)
    return sorted(set(found))[:_MOST]


def bundles_in_archive(archive: Path) -> list[str]:
    with tarfile.open(archive, "r:") as tar:
        files = filter(None, (tar.extractfile(member) for member in tar if member.isfile()))
        return sorted({name for file in files for name in _bundles(file)})[:_MOST]


def _bundles(layer: IO[bytes]) -> list[str]:
    with suppress(tarfile.TarError, EOFError), tarfile.open(fileobj=layer) as tar:
        names = (f"/{member.name.removeprefix('./')}" for member in tar if member.isfile())
        return list(filter(_BUNDLE.fullmatch, names))
    return []  # a manifest, or a layer that is packed with zstd
