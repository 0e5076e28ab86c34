"""A host's file, changed without disturbing its encoding, permissions, owner or links."""

import io
import os
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.files import encode_like, read_text, write_atomically


@dataclass(frozen=True)
class HostFile:
    path: Path
    text: str | None  # None if there is no such file; line endings are as saved
    raw: bytes = b""

    @classmethod
    def read(cls, path: Path) -> "HostFile":
        try:
            raw = path.read_bytes()
        except FileNotFoundError:
            return cls(path, None)
        except OSError as error:
            raise CompactorError(f"{path}: {error.strerror}") from error
        return cls(path, read_text(raw, str(path), newline=""), raw)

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
                _replace(Path(os.path.realpath(self.path)), encode_like(text, self.raw))
        except OSError as error:
            raise CompactorError(f"{self.path}: cannot write: {error.strerror}") from error


def _lines(text: str | None) -> list[str]:
    return io.StringIO(text or "", newline="\n").readlines()  # `splitlines` would also split at a form feed


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise CompactorError(f"{path}: cannot write: the file is read-only")
    if path.exists() and path.stat().st_nlink > 1:  # a rename would part it from its other names
        path.write_bytes(data)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data, 0o644)
