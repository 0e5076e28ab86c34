"""Reading files as people save them, and writing them so that a crash leaves the old or the new."""

import codecs
import gzip
import io
import json
import os
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from compactor.core.errors import CompactorError

_GZIP = b"\x1f\x8b"
_BUFFER = 1 << 18  # a transcript's lines are long
_DRAFTS = f".*.{'[0-9a-f]' * 8}.tmp"


class _LimitedGzip(gzip.GzipFile):
    """A small gzip file can unpack to any size."""

    def __init__(self, file: IO[bytes], limit: int) -> None:
        super().__init__(fileobj=file, mode="rb")
        self._limit = limit

    def read1(self, size: int = -1) -> bytes:
        if self.tell() > self._limit:
            raise OSError(f"unpacks to more than the limit of {self._limit >> 20} MiB")
        return super().read1(size)


@contextmanager
def open_text(
    source: Path | bytes, name: str, most_unpacked: int = 8 << 20, **options: Any
) -> Iterator[io.TextIOWrapper]:
    """The one place where bytes become text. They may be gzipped. `options` are those of `io.TextIOWrapper`."""
    try:
        raw: Any = io.FileIO(source) if isinstance(source, Path) else io.BytesIO(source)
        with io.BufferedReader(raw, _BUFFER) as file:
            content = _LimitedGzip(file, most_unpacked) if file.peek(2).startswith(_GZIP) else file
            start = content.peek(4)[:4].lstrip(b"\0")  # a crash can leave zeros, which would pass for UTF-32
            yield io.TextIOWrapper(content, json.detect_encoding(start), **options)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise CompactorError(f"{name}: damaged gzip file: {error}") from error
    except OSError as error:
        raise CompactorError(f"{name}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise CompactorError(f"{name}: not UTF-8 text; save it as UTF-8") from error
    except MemoryError:
        raise CompactorError(f"{name}: too large for the memory at hand") from None


def read_text(source: Path | bytes, name: str = "", **options: Any) -> str:
    """Every line ends in "\\n", unless `newline=""` keeps the endings as they were saved."""
    with open_text(source, name or str(source), **options) as stream:
        return "".join(stream)  # `read` would unpack everything at once, past the limit


def encode_like(text: str, original: bytes) -> bytes:
    """In the encoding of the file that it replaces."""
    if original.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" writes the machine's own byte order
        return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
    return text.encode(json.detect_encoding(original))


def write_atomically(path: Path, data: bytes, mode: int = 0o600, modified: float | None = None) -> None:
    """Write a draft and rename it. `mode` is for a new file: one that exists keeps its permissions and owner."""
    # The name is cut, since it may already be the longest allowed.
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.tmp")
    exists = os.path.exists(path)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if exists else mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            _copy_access(path, draft)
        if modified is not None:
            os.utime(draft, (time.time(), modified))
        os.replace(draft, path)
    except OSError as error:
        raise CompactorError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _copy_access(original: Path, copy: Path) -> None:
    with suppress(OSError):  # some file systems have no permissions
        status = original.stat()
        with suppress(AttributeError, OSError):  # Windows has no chown, and only root may give a file away
            os.chown(copy, status.st_uid, status.st_gid)
        copy.chmod(stat.S_IMODE(status.st_mode))


def drop_old_drafts(folder: Path, seconds: float = 3600) -> None:
    """Delete what killed writers left. No write takes an hour; whoever holds the writers' lock may pass 0."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFTS):
            if not seconds or draft.stat().st_mtime < time.time() - seconds:
                draft.unlink()


def make_private_folder(path: Path) -> Path:
    """Create it and its missing parents, each for the owner alone."""
    try:
        for folder in reversed([path, *path.parents]):
            if not folder.is_dir():
                folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise CompactorError(f"{path}: cannot create: {error.strerror}") from error
    return path
