"""Results that are kept between runs, each encrypted under a digest of all that it depends on.

One that holds a Secret is never kept, since even its file's name would confirm a guess at the value. Others
can hold a password anywhere, and we cannot be sure to find it. So the key is not kept: only someone who has
every input of an entry, and so could render it anyway, can read it.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cronproof.support.cache import cache_dir

_KEPT_SECONDS = 30 * 86400
_NONCE_BYTES = 12


def digest(parts: Iterable[bytes | str]) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="surrogatepass")
        total.update(b"%d:%s" % (len(data), data))
    return total.hexdigest()


def may_be_kept(inputs: Iterable[bytes | str]) -> bool:
    """Git often ignores a `secretGenerator`'s files, and even a digest would confirm a guess at those."""
    generators = (part for part in inputs if isinstance(part, bytes) and b"secretGenerator" in part)
    return not any(re.search(rb"\b(?:envs?|files)\W?:", part) for part in generators)


class Store:
    """A cache that cannot be read or written only costs time."""

    def __init__(self) -> None:
        self._folder = cache_dir() / "results"
        self._is_pruned = False
        shutil.rmtree(cache_dir() / "renders", ignore_errors=True)  # earlier releases left Secrets there
        with contextlib.suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)

    def get(self, key: str) -> dict[str, Any] | None:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            data = self._file(key).read_bytes()
            return dict(
                json.loads(AESGCM(_cipher_key(key)).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], None))
            )
        except (OSError, ValueError, InvalidTag):  # half an entry is only a miss
            return None

    def put(self, key: str, entry: dict[str, Any]) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        text = json.dumps(entry)
        if re.search(r"kind\W{1,8}Secret\b", text) and re.search(r"(?<!meta)[dD]ata\W{0,4}:", text):
            return
        nonce = os.urandom(_NONCE_BYTES)
        encrypted = AESGCM(_cipher_key(key)).encrypt(nonce, text.encode(), None)
        with contextlib.suppress(OSError):
            self._file(key).write_bytes(nonce + encrypted)
            if not self._is_pruned:
                self._is_pruned = True
                for old in self._folder.iterdir():
                    if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        old.unlink()

    def _file(self, key: str) -> Path:
        return self._folder / digest(["name", key])


def _cipher_key(key: str) -> bytes:
    return bytes.fromhex(digest(["cipher", key]))
