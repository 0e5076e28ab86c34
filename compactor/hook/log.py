"""The hook's log: what it did, and the details of what went wrong."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.core.faults import Fault
from compactor.core.version import VERSION
from compactor.system.files import make_private_folder
from compactor.system.folders import state_folder
from compactor.text.redact import Redactor

_LARGEST = 512 * 1024


def log_path() -> Path:
    return state_folder() / "hook.log"


def log(host: str, message: str) -> None:
    entry = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {host} {Redactor()(message)}\n"
    with suppress(OSError, CompactorError):  # a log that cannot be written must not cost the snapshot
        path = log_path()
        make_private_folder(path.parent)
        if path.exists() and path.stat().st_size > _LARGEST:
            path.replace(path.with_suffix(".log.old"))
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(entry.encode())


def log_fault(host: str, fault: Fault) -> str:
    """Log it, and return one line for the user."""
    if fault.trace:
        log(host, f"{fault.cause} in compactor {VERSION}, Python {sys.version.split()[0]}\n{fault.trace}")
        cause = f"{fault.cause}; see {log_path()}"
    else:
        log(host, fault.cause)
        cause = Redactor().keep(fault.cause, 400)
    return f"{cause}; {fault.consequence}" if fault.consequence else cause
