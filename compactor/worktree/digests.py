"""Content hashes that are the same in every clone, whatever line endings git checked out."""

import math
import os
import time
from collections.abc import Container, Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system import git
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


def _in_every_clone(folder: Path) -> set[Path]:
    """Its files that git does not ignore, and their folders. If there are none, as in a build's output, all count."""
    return {folder / part for name in map(Path, git.files(folder)) for part in (name, *name.parents)}


class Digests:
    """The hashes of a project's files and folders, each read once. `seconds` limits the time spent on hashing."""

    def __init__(self, root: Path, seconds: float = math.inf) -> None:
        self._root = root
        self._seconds_left = seconds
        self._deadline = math.inf
        self._known: dict[tuple[str, bool], str] = {}

    def __call__(self, name: str, with_ignored: bool = False) -> str:
        """What is missing, unreadable or outside the project is ABSENT. Raises TimeoutError past the time limit."""
        if (name, with_ignored) not in self._known:
            started = time.monotonic()
            self._deadline = started + self._seconds_left
            try:
                self._known[name, with_ignored] = self._digest(inside(self._root, name), with_ignored)
            except TimeoutError:
                raise
            except (CompactorError, OSError):
                self._known[name, with_ignored] = ABSENT
            finally:
                self._seconds_left -= time.monotonic() - started
        return self._known[name, with_ignored]

    def matches(self, name: str, digest: str | None) -> bool:
        """Older ledgers hashed a folder with its ignored files."""
        return self(name) == digest or (os.path.isdir(self._root / name) and self(name, with_ignored=True) == digest)

    def _digest(self, path: Path, with_ignored: bool, shared: Container[Path] = ()) -> str:
        if path.is_dir():
            is_new_repository = not with_ignored and (not shared or (path / ".git").exists())
            shared = _in_every_clone(path) if is_new_repository else shared
            return digest_of(self._listing(path, with_ignored or not shared, shared))
        return digest_of(self._chunks(path)) if path.is_file() else ABSENT

    def _listing(self, folder: Path, with_ignored: bool, shared: Container[Path]) -> Iterator[bytes]:
        for name in sorted(set(os.listdir(folder)) - _NOT_CONTENT):
            self._check_deadline()
            path = folder / name
            if with_ignored or path in shared:
                content = os.readlink(path) if path.is_symlink() else self._digest(path, with_ignored, shared)
                yield os.fsencode(f"{name}\0{content}\0")

    def _chunks(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                self._check_deadline()
                yield chunk

    def _check_deadline(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError
