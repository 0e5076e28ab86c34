"""What one run of a hook leaves for a later one, in files that expire.

Hooks that run on every request read these, so this module imports next to nothing.
"""

import json
import os
import time
from contextlib import suppress
from typing import Any

from compactor.core.errors import CompactorError
from compactor.system.state_path import state_path

FORMAT = 1
TEXTS = "notes"  # their folder

MINUTE, DAY = 60, 24 * 3600


class ExpiringText:
    """One text for each session of a host."""

    def __init__(self, host: str, session_id: str) -> None:
        name = session_id.encode(errors="replace").hex()[-160:]  # ids never become paths as they are
        self._paths = [os.path.join(folder, f"{host}-{name}.json") for folder in _text_folders()]

    def read(self, key: str = "") -> str | None:
        """None unless it was written under the same key, and has not expired."""
        return next((text for path in self._paths if (text := _read(path, key)) is not None), None)

    def take(self) -> str | None:
        """Read and delete it. Of hooks that run at the same moment, only one gets it."""
        for path in self._paths:
            if (text := _read(path, "")) is not None:
                with suppress(OSError):
                    os.unlink(path)
                    return text
        return None

    def write(self, text: str, seconds: int, key: str = "") -> bool:
        """False if it cannot be written."""
        for path in self._paths:
            with suppress(CompactorError):
                write_fields(path, {"key": key, "text": text}, seconds)
                return True
        return False


def _text_folders() -> tuple[str, str]:
    """The second is for a sandbox that forbids the state folder, as Gemini CLI's does on macOS."""
    return state_path(TEXTS), os.path.join(os.path.expanduser("~"), ".cache", "compactor", TEXTS)


def _read(path: str, key: str) -> str | None:
    fields = read_fields(path)
    return str(fields.get("text", "")) if fields.get("key") == key else None


def read_fields(path: str) -> dict[str, Any]:
    """Empty if the file is missing, damaged, newer or expired."""
    with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
        is_live, fields = os.fstat(file.fileno()).st_mtime > time.time(), json.load(file)
        if is_live and isinstance(fields, dict) and fields.get("format") == FORMAT:
            return fields
    return {}


def write_fields(path: str, fields: dict[str, Any], seconds: float) -> None:
    write_expiring(path, json.dumps({"format": FORMAT} | fields).encode(), seconds)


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


def delete_expired_texts() -> None:
    for folder in _text_folders():
        delete_expired(folder)


def delete_texts_of(host: str) -> None:
    for folder in _text_folders():
        with suppress(OSError):
            for name in os.listdir(folder):
                if name.startswith(f"{host}-"):
                    os.unlink(os.path.join(folder, name))
