"""An image, and its form as an OCI archive."""

import hashlib
import io
import json
import os
import platform
import re
import tarfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cronproof.support.errors import CronproofError
from cronproof_e2e.images.layers import NOT_SOURCE, Files, Layer, Link, make_layer, source_paths, tree_files

USER_ID = 65532
# A reserved domain: an image that was not loaded can never be pulled from a stranger.
REGISTRY = "cronproof.invalid"

_MEDIA = "application/vnd.oci.image."
_NAME = re.compile(r"[a-z0-9]+(?:(?:[._/]|-+)[a-z0-9]+)*")

# Kubernetes' name for each, and the kernel's.
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}


def default_architecture() -> str:
    """This machine's, which the nodes of a local or kind cluster share."""
    own = "arm64" if platform.machine() in ("aarch64", "arm64") else "amd64"
    return os.environ.get("CRONPROOF_ARCHITECTURE") or own


def checked(architecture: str | None) -> str:
    if (chosen := architecture or default_architecture()) not in MACHINES:
        raise CronproofError(f"cannot build images for {chosen!r}: only for {' and '.join(MACHINES)}")
    return chosen


@dataclass(frozen=True)
class Image:
    """The same layers and settings always give the same digest. `command` is the default command."""

    name: str
    layers: Sequence[Layer]
    command: Sequence[str] = ()
    entrypoint: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    workdir: str = "/"
    registry: str = REGISTRY
    architecture: str = field(default_factory=default_architecture)

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise CronproofError(f"{self.name!r} is not an image name: use a-z, 0-9 and . _ - / between them")

    @property
    def repository(self) -> str:
        return f"{self.registry}/{self.name}"

    @property
    def digest(self) -> str:
        return _digest(self._manifest)

    @property
    def tag(self) -> str:
        return self.digest.removeprefix("sha256:")[:12]

    @property
    def reference(self) -> str:
        """What a Pod's `image` field takes."""
        return f"{self.repository}@{self.digest}"

    def with_files(self, name: str, files: Files) -> "Image":
        """A new image with one more layer."""
        return replace(self, name=name, layers=[*self.layers, make_layer(files)])

    def with_sources(self, sources: Sequence[Path]) -> "Image":
        """Each file or folder goes into /app, the working directory, under its own name."""
        files: dict[str, Path | Link] = {}
        for source, target in source_paths(sources):
            if source.is_dir():
                files |= tree_files(source, target, lambda path: path.name in NOT_SOURCE)
            else:
                files[target] = source
        return replace(self.with_files(self.name, files), workdir="/app") if files else self

    def write_archive(self, path: Path) -> None:
        manifest = _descriptor("manifest.v1+json", self._manifest)
        manifest["mediaType"] = json.loads(self._manifest).get("mediaType", manifest["mediaType"])
        # containerd resolves a reference by name, so the digest form has to be a name of its own.
        names = [
            {
                "io.containerd.image.name": f"{self.repository}:{self.tag}",
                "org.opencontainers.image.ref.name": self.tag,
            },
            {"io.containerd.image.name": self.reference},
        ]
        index = {"schemaVersion": 2, "manifests": [{**manifest, "annotations": name} for name in names]}
        documents = {
            "oci-layout": _json({"imageLayoutVersion": "1.0.0"}),
            "index.json": _json(index),
            _blob_path(self.digest): self._manifest,
            _blob_path(_digest(self._config)): self._config,
        }
        with tarfile.open(path, "w") as tar:
            for name, data in documents.items():
                tar.addfile(_entry(name, len(data)), io.BytesIO(data))
            for layer in dict.fromkeys(self.layers):
                with layer.path.open("rb") as file:
                    tar.addfile(_entry(_blob_path(layer.digest), layer.path.stat().st_size), file)

    @cached_property
    def _config(self) -> bytes:
        env = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/tmp", **self.env}
        return _json(
            {
                "architecture": self.architecture,
                "os": "linux",
                "config": {
                    "User": f"{USER_ID}:{USER_ID}",
                    "Entrypoint": list(self.entrypoint),
                    "Cmd": list(self.command),
                    "Env": [f"{key}={value}" for key, value in sorted(env.items())],
                    "WorkingDir": self.workdir,
                },
                "rootfs": {"type": "layers", "diff_ids": [layer.digest for layer in self.layers]},
            }
        )

    @cached_property
    def _manifest(self) -> bytes:
        layers = [
            {"mediaType": _MEDIA + "layer.v1.tar", "digest": layer.digest, "size": layer.path.stat().st_size}
            for layer in self.layers
        ]
        return _json(
            {
                "schemaVersion": 2,
                "mediaType": _MEDIA + "manifest.v1+json",
                "config": _descriptor("config.v1+json", self._config),
                "layers": layers,
            }
        )


def _json(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def _digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def _descriptor(kind: str, data: bytes) -> dict[str, Any]:
    return {"mediaType": _MEDIA + kind, "digest": _digest(data), "size": len(data)}


def _blob_path(digest: str) -> str:
    return "blobs/" + digest.replace(":", "/")


def _entry(name: str, size: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry
