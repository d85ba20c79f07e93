"""An image from a registry, pulled with no container engine."""

import json
import re
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cronproof.registry.reference import parse_reference, split_reference
from cronproof.support.errors import CronproofError
from cronproof_e2e.images.layers import Files, Layer
from cronproof_e2e.images.oci import Image, checked
from cronproof_e2e.programs import cache_dir

_UNKNOWN = {"os": "unknown", "architecture": "unknown"}


@dataclass(frozen=True)
class _Pulled(Image):
    """Its manifest and layers stay as the registry has them, and so do its user, command and variables."""

    manifest: bytes = field(default=b"", repr=False)
    config: bytes = field(default=b"", repr=False)

    def with_files(self, name: str, files: Files) -> Image:
        raise CronproofError("cannot add files to an image that was pulled")

    @cached_property
    def _manifest(self) -> bytes:
        return self.manifest

    @cached_property
    def _config(self) -> bytes:
        return self.config


def pulled_image(reference: str, architecture: str | None = None) -> Image:
    """The Linux image of that name, with Docker's logins. Layers are cached; a tag is not."""
    from cronproof.registry.client import Registries  # slow to import

    architecture, registries, source = checked(architecture), Registries(), parse_reference(reference)

    def blob(digest: str) -> Path:
        if not re.fullmatch("sha256:[0-9a-f]{64}", digest):
            raise CronproofError(f"cannot pull {reference}: {digest!r} is not a SHA-256 digest")
        path = cache_dir() / "pulled" / digest.removeprefix("sha256:")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                registries.download(source, digest, Path(scratch, "blob"))
                Path(scratch, "blob").replace(path)
        return path

    def require(offered: list[str]) -> None:
        if f"linux/{architecture}" not in offered:
            has = ", ".join(dict.fromkeys(offered)) or "no platform"
            raise CronproofError(
                f"{reference} is for {has}, and the cluster's nodes are linux/{architecture}"
            )

    try:
        content = registries.manifest(source).content
        if (entries := json.loads(content).get("manifests")) is not None:
            platforms = [
                "{os}/{architecture}".format_map(entry.get("platform") or _UNKNOWN) for entry in entries
            ]
            require(platforms)
            digest = entries[platforms.index(f"linux/{architecture}")]["digest"]
            content = registries.manifest(source._replace(digest=digest)).content
        manifest = json.loads(content)
        config = blob(manifest["config"]["digest"]).read_bytes()
        require(["{os}/{architecture}".format_map(json.loads(config))])
        layers = [Layer(blob(layer["digest"])) for layer in manifest["layers"]]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise CronproofError(f"cannot pull {reference}: it is not an OCI or Docker image") from error
    name = "pulled/" + re.sub(r"[^a-z0-9]+", "-", split_reference(reference).basename)
    return _Pulled(name, layers, architecture=architecture, manifest=content, config=config)
