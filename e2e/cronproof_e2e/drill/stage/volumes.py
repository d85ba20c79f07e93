"""The claims that the job mounts: what they hold, and the operations on them as steps."""

import io
import sqlite3
import stat
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

from cronproof.model.runs import containers_of
from cronproof.support.keypaths import value_at
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import Request, generalised
from cronproof_e2e.drill.proxy import forwarder
from cronproof_e2e.drill.proxy.proxy import Caller, Proxy
from cronproof_e2e.drill.record import Step

_SQLITE = b"SQLite format 3\0"
_SQLITE_SUFFIXES = ("-journal", "-wal", "-shm")


def claims_of(pod: Object) -> dict[str, dict[str, str]]:
    """For each container and each path at which it mounts a volume: the claim, or "" for another kind."""
    claims = {v["name"]: value_at(v, ("persistentVolumeClaim", "claimName")) for v in pod.get("volumes", ())}
    return {
        container["name"]: {
            m["mountPath"]: claims.get(m["name"]) or "" for m in container.get("volumeMounts", ())
        }
        for container in containers_of(pod)
    }


def touch_file(
    proxy: Proxy, caller: Caller, claim: str, verb: str, paths: Sequence[str], answer: Callable[[int], None]
) -> None:
    text = f"{verb} {' to '.join(paths)}"
    request = Request(verb, text, generalised(text), paths, awaits_answer=False)
    proxy.touch_file(caller, Step(claim, request, is_file=True), answer)


class Volume:
    """The proxy's Pod has it at `folder`. Its files go by the names that they have in the job's Pod."""

    def __init__(self, name: str, proxy: Proxy, folder: str, pod: Object) -> None:
        self.name, self._proxy, self._folder = name, proxy, folder.encode()
        volumes = [
            v["name"] for v in pod["volumes"] if value_at(v, ("persistentVolumeClaim", "claimName")) == name
        ]
        mounts = (
            m for one in containers_of(pod) for m in one.get("volumeMounts", ()) if m["name"] in volumes
        )
        self._mounts = {mount.get("subPath", ""): mount["mountPath"] for mount in mounts}

    def snapshot(self) -> None:
        self._saved = self._proxy.order(forwarder.PACK, self._folder)

    def restore(self) -> None:
        if self._proxy.order(forwarder.PACK, self._folder) != self._saved:
            self._proxy.order(forwarder.UNPACK, self._folder + b"\0" + self._saved)

    def items(self) -> Iterator[Item]:
        with tarfile.open(fileobj=io.BytesIO(self._proxy.order(forwarder.PACK, self._folder))) as archive:
            files = {
                self._path(member.name): file.read()
                if (file := not member.issym() and archive.extractfile(member))
                else f"-> {member.linkname}".encode(errors="replace")
                for member in archive.getmembers()
                if not member.isdir()
            }
            access = {self._path(member.name): _access(member) for member in archive.getmembers()}
        databases = {
            path: rows
            for path, data in files.items()
            if data.startswith(_SQLITE) and (rows := _rows(path, files))
        }
        journals = {path + suffix for path in databases for suffix in _SQLITE_SUFFIXES}
        for path, data in files.items():
            if path not in journals:
                yield from databases.get(path) or [Item(path, {"": content(data), **access[path]})]

    def _path(self, name: str) -> str:
        path = PurePosixPath(name.encode(errors="backslashreplace").decode())
        inside = (
            PurePosixPath(at, path.relative_to(part))
            for part, at in self._mounts.items()
            if path.is_relative_to(part)
        )
        return str(next(inside, path))


def _access(member: tarfile.TarInfo) -> dict[str, str]:
    """What is unusual in its mode. `fsGroup` changes the other bits whenever a Pod starts."""
    words = ["private"] * (not member.mode & stat.S_IROTH) + ["executable"] * bool(member.mode & stat.S_IXUSR)
    return {"access": ",".join(words)} if words and not member.issym() else {}


def _rows(path: str, files: Mapping[str, bytes]) -> list[Item]:
    """Of an SQLite database, whose bytes depend on how its rows came there. Empty if it cannot be read."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", *_SQLITE_SUFFIXES[:2]):
            Path(folder, f"copy{suffix}").write_bytes(files.get(path + suffix, b""))
        found = [Item(path, {"": "(an SQLite database)"})]
        try:
            with closing(sqlite3.connect(Path(folder, "copy"))) as database:
                tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
                for (table,) in database.execute(tables).fetchall():
                    rows = database.execute('SELECT * FROM "{}"'.format(table.replace('"', '""')))
                    names = [column[0] for column in rows.description]
                    found += [
                        Item(f"{path}/{table}", dict(zip(names, map(str, row), strict=True))) for row in rows
                    ]
                for (definition,) in database.execute("SELECT sql FROM sqlite_master WHERE sql > ''"):
                    found.append(Item(f"{path}/(schema)", {"": definition}))
        except sqlite3.Error:
            return []
        return found
