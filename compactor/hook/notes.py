"""What one run of a hook leaves for a later one: a text that expires, and the time that it last fired.

Hooks that run on every request read these, so this module imports next to nothing.
"""

import os
import time

from compactor.hook import quick_json
from compactor.system.state_path import state_path

FORMAT = 1

MINUTE, DAY = 60, 24 * 3600


class Note:
    """One to a session. The file's modification time is its expiry, so that a sweep opens nothing."""

    def __init__(self, host: str, session_id: str) -> None:
        name = session_id.encode(errors="replace").hex()[-160:]  # ids never become paths as they are
        self._path = state_path("notes", f"{host}-{name}.json")

    def read(self, key: str = "") -> str | None:
        """None unless it was kept under the same key, and is still good."""
        try:
            with open(self._path, "rb") as file:
                is_live, fields = os.fstat(file.fileno()).st_mtime > time.time(), quick_json.loads(file.read())
        except OSError:
            return None
        if is_live and isinstance(fields, dict) and (fields.get("format"), fields.get("key")) == (FORMAT, key):
            return str(fields.get("text", ""))
        return None

    def take(self) -> str | None:
        """Of hooks that run at the same moment, only one gets it."""
        if (text := self.read()) is not None:
            try:
                os.unlink(self._path)
            except OSError:
                return None
        return text

    def keep(self, text: str, seconds: int, key: str = "") -> bool:
        """False if it cannot be written."""
        draft = f"{self._path}.{os.urandom(4).hex()}"
        try:
            _write_privately(draft, quick_json.dumps({"format": FORMAT, "key": key, "text": text}))
            os.utime(draft, (time.time(), time.time() + seconds))
            os.replace(draft, self._path)
        except OSError:
            return False
        return True


def sweep_notes(host: str = "") -> None:
    """Delete those that have expired, and all of `host`'s."""
    try:
        for entry in list(os.scandir(state_path("notes"))):
            age = time.time() - entry.stat().st_mtime
            if age > (0 if entry.name.endswith(".json") else MINUTE) or (host and entry.name.startswith(f"{host}-")):
                os.unlink(entry.path)
    except OSError:  # there are none, or another hook is sweeping
        pass


def mark_fired(host: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        _write_privately(state_path("fired", host), quick_json.dumps({"format": FORMAT}))
    except OSError:
        pass


def last_fired(host: str) -> float | None:
    try:
        return os.stat(state_path("fired", host)).st_mtime
    except OSError:
        return None


def _write_privately(path: str, text: str) -> None:
    os.makedirs(state_path(), 0o700, exist_ok=True)  # the mode applies to the last folder alone
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(text.encode())
