"""Remote charts, repositories and files. Only `--fetch` reaches the network; later runs use the cache."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from cronproof.inputs.rendering.renderer import MAX_OUTPUT_BYTES, MAX_SECONDS, Renderer
from cronproof.inputs.rendering.store import digest
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.support.cache import cache_dir

FETCH_REMEDY = "pass --fetch to download it into the cache"
_CHECK_ADDRESS = "check the address, and that helm and git can reach it with your credentials"
_EXACT = re.compile(r"v?\d+\.\d+\.\d+(?:[-+][-+.\w]+)?|[0-9a-f]{40}|sha256:[0-9a-f]{64}")
# Other transports read local files or run programs.
_GIT = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git", "GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}


def without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url)[:300]


def fetch_chart(renderer: Renderer, url: str, name: str, version: str) -> bytes:
    """The packaged chart, from a Helm repository or an OCI registry. Raises CannotRender."""
    whole = f"{url.rstrip('/')}/{name}".rstrip("/")

    def pull(folder: Path) -> None:
        if url.startswith("oci://"):
            by_digest = version.startswith("sha256:")
            words = [f"--version={version}"] * bool(version and not by_digest)
            words += ["--", f"{whole}@{version}" if by_digest else whole]
        elif url.startswith(("https://", "http://")):
            words = [f"--repo={url}", *[f"--version={version}"] * bool(version), "--", name]
        elif url.startswith(("@", "alias:")):  # a name from `helm repo add`
            words = [f"--version={version}", "--", f"{url.removeprefix('@').removeprefix('alias:')}/{name}"]
        else:
            raise CannotRender(
                f"{without_password(url)} is not the address of a Helm repository", _CHECK_ADDRESS
            )
        renderer.run(
            [renderer.program("helm"), "pull", *words], folder, {"HELM_NO_PLUGINS": "1"}, _CHECK_ADDRESS
        )
        next(folder.iterdir()).rename(folder / "chart.tgz")

    what = f"the chart {without_password(whole)} {version}".strip()
    return (_fetched(renderer, what, whole, version, pull) / "chart.tgz").read_bytes()


def fetch_repository(renderer: Renderer, url: str, revision: str) -> Repository:
    """Raises CannotRender."""

    def clone(folder: Path) -> None:
        git = [renderer.program("git"), "--git-dir=.git", "--work-tree=.", "-c", "core.hooksPath=/dev/null"]
        for words in (
            ["init", "--quiet"],
            ["fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "--", url, revision or "HEAD"],
            ["read-tree", "--reset", "-u", "FETCH_HEAD"],
        ):
            renderer.run([*git, *words], folder, _GIT | {"GIT_INDEX_FILE": ".git/index"}, _CHECK_ADDRESS)
        shutil.rmtree(folder / ".git")

    folder = _fetched(renderer, f"the repository {without_password(url)}", url, revision, clone)
    return Repository(str(folder.resolve()), url=without_password(url))


def fetch_file(renderer: Renderer, url: str) -> bytes:
    """Raises CannotRender."""

    def save(folder: Path) -> None:
        (folder / "file").write_bytes(download(url))

    return (_fetched(renderer, f"the file {without_password(url)}", url, "", save) / "file").read_bytes()


def download(url: str) -> bytes:
    """Raises CannotRender."""
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=MAX_SECONDS) as response:
            content: bytes = response.read(MAX_OUTPUT_BYTES + 1)
    except (OSError, ValueError, HTTPException) as error:
        raise CannotRender(f"{without_password(url)} does not answer: {error}", _CHECK_ADDRESS) from error
    if len(content) > MAX_OUTPUT_BYTES:
        raise CannotRender(f"{without_password(url)} is over {MAX_OUTPUT_BYTES >> 20} MiB", _CHECK_ADDRESS)
    return content


def _fetched(renderer: Renderer, what: str, url: str, version: str, fill: Callable[[Path], None]) -> Path:
    folder = cache_dir() / "fetched" / digest([what, url, version])[:32]

    def refresh() -> CannotRender | None:
        """A branch or a range of versions may have moved, so it is fetched in each run that may fetch."""
        if not renderer.options.fetches or (folder.exists() and _EXACT.fullmatch(version)):
            return None if folder.exists() else CannotRender(f"{what} is remote", FETCH_REMEDY, "remote")
        try:
            folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (new := Path(scratch, "new")).mkdir()
                fill(new)
                if folder.exists():
                    folder.rename(Path(scratch, "old"))
                new.rename(folder)
        except OSError as error:
            return CannotRender(
                f"{what} cannot be cached: {error}", "set CRONPROOF_CACHE to a writable folder", "environment"
            )
        except CannotRender as error:
            return CannotRender(f"{what} cannot be fetched: {error}", error.remedy, "remote")
        return None

    if failure := renderer.once(("fetched", folder), refresh):
        raise failure
    return folder
