"""Reading files as people save them, and writing them so that a crash leaves the old or the new."""

import codecs
import os
from pathlib import Path

from compactor.errors import CompactorError


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with a BOM, with any line ending."""
    try:
        raw = path.read_bytes()
        wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return raw.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise CompactorError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise CompactorError(f"{path}: not UTF-8 text; save it as UTF-8") from error


def write_atomically(path: Path, data: bytes, mode: int = 0o600) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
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
        draft.unlink(missing_ok=True)


def make_private_folder(path: Path) -> Path:
    """Create it and its missing parents, each for the owner alone."""
    try:
        for folder in reversed([path, *path.parents]):
            if not folder.is_dir():
                folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise CompactorError(f"{path}: cannot create: {error.strerror}") from error
    return path
