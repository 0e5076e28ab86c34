"""Content hashes that are the same in every clone, whatever line endings git checked out."""

import os
import time
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.folders import PROJECT_FOLDER, inside

ABSENT = "absent"
_CHUNK = 1024 * 1024
_NOT_CONTENT = {".git", PROJECT_FOLDER, "__pycache__", ".DS_Store"}


def digest_of(chunks: Iterable[bytes]) -> str:
    digest, held, is_text = sha256(), b"", None
    for chunk in chunks:
        if is_text is None:
            is_text = b"\0" not in chunk[:8000]
        if is_text:
            chunk = held + chunk
            held = b"\r" if chunk.endswith(b"\r") else b""  # the next chunk may start with its line feed
            chunk = chunk.removesuffix(held).replace(b"\r\n", b"\n")
        digest.update(chunk)
    digest.update(held)
    return digest.hexdigest()


class Digests:
    """The hashes of a project's files and folders, each read once."""

    def __init__(self, root: Path, seconds: float | None = None) -> None:
        self._root = root
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._known: dict[str, str] = {}

    def __call__(self, name: str) -> str:
        """What is missing, unreadable or outside the project is ABSENT. Raises TimeoutError past the time limit."""
        if name not in self._known:
            try:
                self._known[name] = self._digest(inside(self._root, name))
            except TimeoutError:
                raise
            except (CompactorError, OSError):
                self._known[name] = ABSENT
        return self._known[name]

    def _digest(self, path: Path) -> str:
        if path.is_dir():
            return digest_of(self._listing(path))
        return digest_of(self._chunks(path)) if path.is_file() else ABSENT

    def _listing(self, folder: Path) -> Iterator[bytes]:
        for name in sorted(set(os.listdir(folder)) - _NOT_CONTENT):
            self._check_deadline()
            path = folder / name
            yield os.fsencode(f"{name}\0{os.readlink(path) if path.is_symlink() else self._digest(path)}\0")

    def _chunks(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                self._check_deadline()
                yield chunk

    def _check_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise TimeoutError
