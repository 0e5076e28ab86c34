"""One time limit for all that a policy's patterns, or its template, do in a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from compactor.system.checked_files import file_error

PROJECT_SECONDS = 3.0  # a project's policy may have come with a cloned repository
OWN_SECONDS = 20.0
SECONDS_A_TEXT = 0.001  # each text adds this, so that a long transcript alone cannot pass the limit
_LONGEST_STEP = 1.0


class Timer:
    """It counts this thread's processor time, so that a busy machine does not make a good policy fail."""

    def __init__(self, policy_name: str, seconds: float) -> None:
        self._policy_name = policy_name
        self._left = self._most = seconds
        self._deadline = 0.0

    def next_text(self) -> None:
        self._left = min(self._left + SECONDS_A_TEXT, self._most)

    @contextmanager
    def running(self, key: str) -> Iterator[None]:
        self._deadline = time.thread_time() + self._left
        try:
            yield
            self.allowance()
        except (TimeoutError, MemoryError) as error:
            raise file_error(self._policy_name, key, "passed its time limit; simplify it") from error
        finally:
            self._left = self._deadline - time.thread_time()

    def allowance(self) -> float:
        """The seconds that the next step may take."""
        left = self._deadline - time.thread_time()
        if left <= 0:
            raise TimeoutError
        return min(left, _LONGEST_STEP)
