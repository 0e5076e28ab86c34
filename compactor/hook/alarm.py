"""Making a step that stalls fail, so that the next best thing is tried."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

from compactor.core.errors import CompactorError

_AT_ONCE = 0.001  # seconds; a delay of zero would switch the timer off


@contextmanager
def interrupted_after(seconds: float, message: str, repeat: float = 0) -> Iterator[None]:
    """It may be nested. Windows has no such timer, and is not interrupted."""
    if not hasattr(signal, "setitimer"):
        yield
        return

    def interrupt(number: int, frame: object) -> None:
        raise CompactorError(message)

    started, outer_handler = time.monotonic(), signal.signal(signal.SIGALRM, interrupt)
    outer_delay, outer_repeat = signal.setitimer(signal.ITIMER_REAL, max(seconds, _AT_ONCE), repeat)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, outer_handler)
        if outer_delay:
            left = outer_delay - (time.monotonic() - started)
            signal.setitimer(signal.ITIMER_REAL, max(left, _AT_ONCE), outer_repeat)
