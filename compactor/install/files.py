"""A host's file, changed without disturbing its encoding, permissions, owner or links."""

import codecs
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.files import write_atomically

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class HostFile:
    path: Path
    text: str | None  # None if there is no such file; line endings are as saved
    bom: bytes = b""

    @classmethod
    def read(cls, path: Path) -> "HostFile":
        try:
            raw = path.read_bytes()
            bom = next((bom for bom in _BOMS if raw.startswith(bom)), b"")
            return cls(path, raw.removeprefix(bom).decode(_BOMS.get(bom, "utf-8")), bom)
        except FileNotFoundError:
            return cls(path, None)
        except OSError as error:
            raise CompactorError(f"{path}: {error.strerror}") from error
        except UnicodeError as error:
            raise CompactorError(f"{path}: not UTF-8 text; save it as UTF-8") from error

    def diff(self, text: str | None) -> str:
        """As `patch` reads it."""
        old, new = ("/dev/null" if side is None else str(self.path) for side in (self.text, text))
        lines = unified_diff(_lines(self.text), _lines(text), old, new)
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def write(self, text: str | None) -> None:
        """None deletes it. A text goes through a link, so that the settings of a dotfiles repository stay linked."""
        try:
            if text is None:
                self.path.unlink()
            else:
                _replace(Path(os.path.realpath(self.path)), self.bom + text.encode(_BOMS.get(self.bom, "utf-8")))
        except OSError as error:
            raise CompactorError(f"{self.path}: cannot write: {error.strerror}") from error


def _lines(text: str | None) -> list[str]:
    *whole, last = (text or "").split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _replace(path: Path, data: bytes) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data, 0o644)
        return
    before = path.stat()
    if not os.access(path, os.W_OK):
        raise CompactorError(f"{path}: cannot write: the file is read-only")
    if before.st_nlink > 1:  # a rename would part it from its other names
        path.write_bytes(data)
        return
    write_atomically(path, data)
    with suppress(AttributeError, PermissionError):  # Windows has no chown, and only root may give a file away
        os.chown(path, before.st_uid, before.st_gid)
    path.chmod(stat.S_IMODE(before.st_mode))
