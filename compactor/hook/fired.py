"""When a host last ran its hook, for `doctor` to show."""

import os
from contextlib import suppress

from compactor.system.state_path import state_path


def mark_fired(host: str) -> None:
    with suppress(OSError):
        os.makedirs(state_path(), 0o700, exist_ok=True)  # the mode applies to the last folder alone
        os.makedirs(state_path("fired"), 0o700, exist_ok=True)
        os.close(os.open(state_path("fired", host), os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(state_path("fired", host))


def last_fired(host: str) -> float | None:
    try:
        return os.stat(state_path("fired", host)).st_mtime
    except OSError:
        return None
