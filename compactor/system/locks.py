"""One writer at a time. A lock ends with its process."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.system.files import make_private_folder
from compactor.system.folders import state_folder

_FOLDER_TIMEOUT = 60  # seconds
_POLL_INTERVAL = 0.005


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The folder itself is locked, which leaves no file in the project and works inside an agent's sandbox."""
    with ExitStack() as held:
        try:
            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            _wait_for_lock(descriptor, folder)
        except OSError:  # Windows and some network file systems cannot lock a folder
            name = sha256(os.fsencode(folder)).hexdigest()[:24]
            held.enter_context(lock_file(state_folder() / "locks" / name, _FOLDER_TIMEOUT))
        yield


@contextmanager
def lock_file(path: Path, seconds: float) -> Iterator[None]:
    from filelock import FileLock

    make_private_folder(path.parent)
    try:
        held = FileLock(path, mode=0o600).acquire(seconds, poll_interval=_POLL_INTERVAL)
    except OSError as error:
        raise CompactorError(f"{path}: cannot lock: {error.strerror or 'another writer holds it'}") from error
    with held:
        yield


def _wait_for_lock(descriptor: int, folder: Path) -> None:
    from filelock import lock_descriptor

    deadline = time.monotonic() + _FOLDER_TIMEOUT
    while not lock_descriptor(descriptor, blocking=False):  # its blocking form has no timeout
        if time.monotonic() > deadline:
            raise CompactorError(f"{folder}: another writer has held the lock for {_FOLDER_TIMEOUT} s")
        time.sleep(_POLL_INTERVAL)
