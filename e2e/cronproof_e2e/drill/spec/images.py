"""The images that a drill file names: checked first, then built or read, and loaded."""

import json
import re
import tarfile
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cronproof.registry.reference import parse_reference, split_reference
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import value_at
from cronproof_e2e import images
from cronproof_e2e.clusters import Cluster
from cronproof_e2e.drill.servers import SERVERS
from cronproof_e2e.drill.spec.drillfile import DrillFile
from cronproof_e2e.drill.spec.manifests import builtin_image
from cronproof_e2e.images.base import PREFIX
from cronproof_e2e.images.ca_bundles import bundles_in_archive, bundles_in_layers
from cronproof_e2e.images.engine import installed_engines, save_image
from cronproof_e2e.images.layers import Files

Loader = Callable[[Cluster], str]
"""Gets an image into a cluster, and returns the name that Pods must use."""

# A drill has no route to a mirror. An image that it builds has its packages already.
_INSTALLER = re.compile(r"\b(apk|apt|apt-get|dnf|microdnf|yum)(?: +-\S+)* +(?:add|install|update)\b")
_NO_INSTALL = (
    b'#!/bin/sh\necho "cronproof: $0 does nothing here. List the packages under \\`images\\`." >&2\n'
)
_FROM_PACKAGES = {"conda": images.conda_image, "debian": images.debian_image, "node": images.node_image}


def image_key(reference: str, keys: Mapping[str, object]) -> str | None:
    """The key that names an image: in full, without its digest, or without its tag too."""
    parts = split_reference(reference)
    return next((key for key in (reference, parts.tagged, parts.repository) if key in keys), None)


def image_loaders(file: DrillFile, ca_bundles: dict[str, list[str]], commands: str) -> dict[str, Loader]:
    """Each loader adds its image's lists of authorities to `ca_bundles`. `commands` are the job's."""
    kinds = [kind for kind in file.servers.values() if SERVERS[kind].pod_ports()]
    loaders: dict[str, Loader] = {builtin_image(kind): partial(_load, _builtin(kind), None) for kind in kinds}
    stubs = {f"{PREFIX}/bin/{name}": _NO_INSTALL for name in _INSTALLER.findall(commands)}
    return loaders | {key: _loader(file, key, ca_bundles, stubs) for key in file.data.get("images", {})}


def load_proxy_image(cluster: Cluster) -> str:
    try:
        return cluster.load_image(
            images.python_image("drill-proxy", architecture=cluster.architecture)
        ).reference
    except CronproofError as error:
        advice = "Or set `proxyImage` in the drill file to an image with python3 that the cluster can pull."
        raise CronproofError(f"cannot load the image of the drill's proxy: {error}\n{advice}") from error


def _loader(file: DrillFile, key: str, ca_bundles: dict[str, list[str]], stubs: Files) -> Loader:
    at, source = ("images", key), file.data["images"][key]
    if "archive" in source:
        archive = file.path_at(*at, "archive")
        try:
            _name_in(archive, key)
        except CronproofError as error:
            raise file.error((*at, "archive"), str(error)) from error
        return partial(_load_archive, archive, key, ca_bundles)
    if "local" in source:
        if not installed_engines():
            raise file.error((*at, "local"), "this needs docker or podman on PATH; or give an `archive`")
        return partial(_load_local, source["local"], ca_bundles)
    build: Callable[..., images.Image]
    if "builtin" in source:
        build = _builtin(source["builtin"])
    elif "pull" in source:
        try:
            parse_reference(source["pull"])
        except CronproofError as error:
            raise file.error((*at, "pull"), str(error)) from error
        build = partial(images.pulled_image, source["pull"])
    elif (kind := next(iter(source))) in _FROM_PACKAGES:
        packages, sources = source[kind].get("packages", ()), file.paths_at(*at, kind, "sources")
        build = partial(_FROM_PACKAGES[kind], f"drill-{kind}", packages=packages, sources=sources)
    elif "binary" in source:
        build = partial(images.binary_image, "drill-binary", file.path_at(*at, "binary"))
    else:
        packages = list(source["python"].get("packages", ()))
        if "requirements" in source["python"]:
            lines = file.text_at(*at, "python", "requirements").splitlines()
            packages += filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in lines))
        if option := next((package for package in packages if package.startswith("-")), None):
            raise file.error((*at, "python"), f"`{option}` is an option of pip; give only requirements")
        sources = file.paths_at(*at, "python", "sources")
        build = partial(images.python_image, "drill-python", packages=packages, sources=sources)
    entrypoint = value_at(source, (next(iter(source)), "entrypoint")) or ()
    return partial(_load, build, ca_bundles, entrypoint=entrypoint, stubs={} if "pull" in source else stubs)


def _builtin(kind: str) -> Callable[..., Any]:
    return images.busybox_image if kind == "busybox" else SERVERS[kind].image


def _load(
    build: Callable[..., images.Image],
    ca_bundles: dict[str, list[str]] | None,
    cluster: Cluster,
    entrypoint: Sequence[str] = (),
    stubs: Files | None = None,
) -> str:
    image = build(architecture=cluster.architecture)
    image = image.with_files(image.name, stubs) if stubs else image
    image = cluster.load_image(replace(image, entrypoint=entrypoint, command=()) if entrypoint else image)
    if ca_bundles is not None:
        ca_bundles[image.reference] = bundles_in_layers(layer.path for layer in image.layers)
    return image.reference


def _load_archive(archive: Path, key: str, ca_bundles: dict[str, list[str]], cluster: Cluster) -> str:
    cluster.load_archive(archive)
    ca_bundles[name := _name_in(archive, key)] = bundles_in_archive(archive)
    return name


def _load_local(name: str, ca_bundles: dict[str, list[str]], cluster: Cluster) -> str:
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "image.tar")
        save_image(name, archive, cluster.architecture)
        return _load_archive(archive, name, ca_bundles, cluster)


def _name_in(archive: Path, key: str) -> str:
    """The name under which the archive's image arrives: the one like `key`, else the first."""
    try:
        with tarfile.open(archive, "r:") as tar:
            members = {member.name.removeprefix("./"): member for member in tar}

            def read(name: str, default: object) -> Any:
                content = tar.extractfile(members[name]) if name in members else None
                return json.load(content) if content else default

            entries = read("index.json", {}).get("manifests", ())
            names = [entry.get("annotations", {}).get("io.containerd.image.name") for entry in entries]
            names += [tag for entry in read("manifest.json", ()) for tag in entry.get("RepoTags") or ()]
    except (OSError, tarfile.TarError, ValueError, AttributeError, TypeError) as error:
        raise CronproofError(f"{archive} is not an uncompressed OCI or `docker save` archive") from error
    if not (names := [str(name) for name in names if name]):
        raise CronproofError(f"the image in {archive} has no name: save it by its tag, not by its id")
    return str(next((name for name in names if image_key(name, {key: None})), names[0]))
