"""What one run of a hook leaves for a later one, in files that expire.

Hooks that run on every request read these, so this module imports next to nothing.
"""

import json
import os
import time
from contextlib import suppress

from compactor.core.errors import CompactorError
from compactor.system.state_path import state_path

FORMAT = 1
TEXTS = "notes"  # their folder

MINUTE, DAY = 60, 24 * 3600


class ExpiringText:
    """One text for each session of a host."""

    def __init__(self, host: str, session_id: str) -> None:
        name = session_id.encode(errors="replace").hex()[-160:]  # ids never become paths as they are
        self._path = state_path(TEXTS, f"{host}-{name}.json")

    def read(self, key: str = "") -> str | None:
        """None unless it was written under the same key, and has not expired."""
        try:
            with open(self._path, "rb") as file:
                is_live, fields = os.fstat(file.fileno()).st_mtime > time.time(), json.load(file)
        except (OSError, ValueError):
            return None
        if is_live and isinstance(fields, dict) and (fields.get("format"), fields.get("key")) == (FORMAT, key):
            return str(fields.get("text", ""))
        return None

    def take(self) -> str | None:
        """Read and delete it. Of hooks that run at the same moment, only one gets it."""
        if (text := self.read()) is not None:
            try:
                os.unlink(self._path)
            except OSError:
                return None
        return text

    def write(self, text: str, seconds: int, key: str = "") -> bool:
        """False if it cannot be written."""
        try:
            write_expiring(self._path, json.dumps({"format": FORMAT, "key": key, "text": text}).encode(), seconds)
        except CompactorError:
            return False
        return True


def write_expiring(path: str, data: bytes, seconds: float) -> None:
    """The file's modification time is set to its expiry, so that a sweep need not open it."""
    from pathlib import Path

    from compactor.system.files import make_private_folder, write_atomically

    make_private_folder(Path(path).parent)
    write_atomically(Path(path), data, modified=time.time() + seconds)


def delete_expired(folder: str, grace: float = 0) -> None:
    """Delete what expired more than `grace` seconds ago in one of our folders. Dot files are drafts, and stay."""
    with suppress(OSError):  # there is no such folder, or another hook is sweeping it
        for entry in list(os.scandir(state_path(folder))):
            if not entry.name.startswith(".") and entry.stat().st_mtime + grace < time.time():
                os.unlink(entry.path)


def delete_texts_of(host: str) -> None:
    with suppress(OSError):
        for name in os.listdir(state_path(TEXTS)):
            if name.startswith(f"{host}-"):
                os.unlink(state_path(TEXTS, name))
