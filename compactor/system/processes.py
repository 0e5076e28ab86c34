"""Running a command so that nothing it starts outlives it, its time limit, or us. POSIX only."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

_GRACE = 1  # seconds between SIGTERM and SIGKILL
_POLL_INTERVAL = 0.02
_PIPE_SIZE = 1 << 20  # no pipe holds more
# Its input ends when we do, even by SIGKILL. It then ends its own process group.
_WATCHDOG = f"trap '' TERM INT HUP; read line; kill -s TERM 0; sleep {_GRACE}; kill -s KILL 0"


def run_contained(command: Sequence[str], deadline: float, on_output: Callable[[bytes], object]) -> int | None:
    """The exit status, or None if `time.monotonic()` reached the deadline first. Raises OSError if it cannot start."""
    if time.monotonic() >= deadline:
        return None
    with (
        _watched_group() as group,
        subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, process_group=group
        ) as process,
    ):
        assert process.stdout
        pipe = process.stdout.fileno()
        try:
            while (status := process.poll()) is None and time.monotonic() < deadline:
                _pass_on(pipe, on_output, _POLL_INTERVAL)
        finally:
            _end(process, group)
        _pass_on(pipe, on_output, 0)
    return status


@contextmanager
def _watched_group() -> Iterator[int]:
    quiet = subprocess.DEVNULL
    watchdog = ["/bin/sh", "-c", _WATCHDOG]
    with subprocess.Popen(watchdog, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            _signal(leader.pid, signal.SIGKILL)


def _pass_on(pipe: int, on_output: Callable[[bytes], object], seconds: float) -> None:
    """The end of the output is not waited for: a process in the background may hold the pipe open."""
    if not select.select([pipe], [], [], seconds)[0]:
        return
    if chunk := os.read(pipe, _PIPE_SIZE):
        on_output(chunk)
    else:
        time.sleep(seconds)


def _end(process: subprocess.Popen[bytes], group: int) -> None:
    """SIGTERM comes first, so that an agent can end the commands that it runs in groups of their own."""
    try:
        _signal(group, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE)
    finally:
        _signal(group, signal.SIGKILL)
        process.kill()  # it may have left the group


def _signal(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies
        os.killpg(group, number)
