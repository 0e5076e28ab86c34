"""One writer at a time, with no lock file left in the project."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.files import make_private_folder
from compactor.system.folders import state_folder

_PATIENCE = 60  # seconds


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock the folder itself where the system can, which also holds between users and inside a sandbox."""
    try:
        with _lock_folder(folder) as is_held:
            if is_held:
                yield
                return
        from filelock import FileLock

        name = sha256(os.fsencode(folder)).hexdigest()[:24]
        with FileLock(make_private_folder(state_folder() / "locks") / name, timeout=_PATIENCE, mode=0o600):
            yield
    except TimeoutError as error:
        raise CompactorError(f"{folder}: another writer has held the lock for {_PATIENCE} s") from error


@contextmanager
def _lock_folder(folder: Path) -> Iterator[bool]:
    if sys.platform == "win32":
        yield False
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield _wait_for(descriptor)
    finally:
        os.close(descriptor)


def _wait_for(descriptor: int) -> bool:
    import fcntl

    give_up = time.monotonic() + _PATIENCE
    while time.monotonic() < give_up:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.01)
        except OSError:  # some network file systems cannot lock a folder
            return False
        else:
            return True
    raise TimeoutError
