"""Reading files as people save them, and writing them so that a crash leaves the old or the new."""

import codecs
import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from compactor.core.errors import CompactorError

GZIP = b"\x1f\x8b"

_MOST_UNPACKED = 8 << 20
_DRAFT = r"\..+\.[0-9a-f]{8}\.tmp"
_DRAFT_LIFE = 3600  # seconds; no writer takes this long


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise CompactorError(f"{path}: {error.strerror}") from error


def decode(raw: bytes, name: str) -> str:
    """UTF-8, or UTF-16 with a BOM, with any line ending, gzipped or not."""
    if raw.startswith(GZIP):
        raw = b"".join(unzipped(io.BytesIO(raw), name, _MOST_UNPACKED))
    try:
        wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return raw.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise CompactorError(f"{name}: not UTF-8 text; save it as UTF-8") from error


def unzipped(file: IO[bytes], name: str, most: int) -> Iterator[bytes]:
    import gzip
    import zlib

    content = gzip.GzipFile(fileobj=file)
    try:
        while chunk := content.read1(1 << 16):
            if content.tell() > most:
                raise CompactorError(f"{name}: unpacks to more than the limit of {most >> 20} MiB")
            yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise CompactorError(f"{name}: damaged gzip file: {error}") from error


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    draft = path.with_name(f"{_draft_prefix(path)}{os.urandom(4).hex()}.tmp")
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with open(os.open(draft, flags, mode), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        raise CompactorError(f"{path}: cannot write: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def drop_drafts_of(path: Path) -> None:
    """Delete what killed writers of this file left. The caller holds the lock that all of them take."""
    for draft in _drafts_in(path.parent):
        if draft.name.startswith(_draft_prefix(path)):
            with suppress(OSError):
                draft.unlink()


def drop_old_drafts(folder: Path) -> None:
    """The same where writers take no lock, so that only its age shows that a draft was abandoned."""
    for draft in _drafts_in(folder):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _DRAFT_LIFE:
                draft.unlink()


def _draft_prefix(path: Path) -> str:
    return f".{path.name[:50]}."  # the file's own name may be as long as a name can be


def _drafts_in(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in os.listdir(folder) if re.fullmatch(_DRAFT, name)]
    except OSError:
        return []


def make_private_folder(path: Path) -> Path:
    """Create it and its missing parents, each for the owner alone."""
    try:
        for folder in reversed([path, *path.parents]):
            if not folder.is_dir():
                folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise CompactorError(f"{path}: cannot create: {error.strerror}") from error
    return path
