"""`compactor hook HOST`: the boundary that turns every fault into a message and exit status 0.

Some hosts run this on every request, so nothing heavy is imported until there is work to do.
"""

import _signal  # type: ignore[import-not-found]  # `signal` imports `enum`, which is slow
import _thread
import os
import sys
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from compactor.hook import quick_json
from compactor.hook.call import Call
from compactor.hook.notes import mark_fired, sweep_notes
from compactor.hook.protocol import Hook

if TYPE_CHECKING:
    from compactor.transcript.formats import Readers

Hooks = Mapping[str, Callable[[], Hook]]  # by host; each call imports one hook

DEADLINE = 10.0  # seconds
_READING_SHARE = 0.7  # of the deadline; the rest is for packing
_INTERRUPT_SHARE, _REPEAT_SHARE = 0.9, 0.05  # twice, since a failed build is tried again with the built-in policy
_OUT_OF_TIME = "ran out of time"
_CHUNK = 256 * 1024

_answering = _thread.allocate_lock()


def run_hook(arguments: list[str], hooks: Hooks, readers: "Readers") -> None:
    call = Call(arguments, readers, read_until=time.monotonic() + DEADLINE * _READING_SHARE)
    _thread.start_new_thread(_give_up_at_deadline, (call, hooks))
    try:
        reply = _respond_in_time(call, hooks)
    except BaseException as error:
        reply = _complain(call, hooks, error)
    _answer(reply)


def _respond_in_time(call: Call, hooks: Hooks) -> object:
    """A step that stalls is made to fail, so that the next best thing is tried, such as the saved snapshot."""
    if not hasattr(_signal, "setitimer"):  # Windows
        return _respond(call, hooks)
    _signal.signal(_signal.SIGALRM, _interrupt)
    _signal.setitimer(_signal.ITIMER_REAL, DEADLINE * _INTERRUPT_SHARE, DEADLINE * _REPEAT_SHARE)
    try:
        return _respond(call, hooks)
    finally:
        _signal.setitimer(_signal.ITIMER_REAL, 0)


def _interrupt(signal: int, frame: object) -> None:
    raise _bad_input(_OUT_OF_TIME)


def _respond(call: Call, hooks: Hooks) -> object:
    if call.host not in hooks:
        raise _bad_input(f"unknown host {call.host!r}; expected one of: {', '.join(hooks)}")
    payload = _read_payload()
    if not isinstance(payload, dict):
        raise _bad_input("the hook expects the host's JSON payload on stdin")
    call.payload = payload
    try:
        return hooks[call.host]().respond(call)
    finally:
        if not call.is_from_another_host:
            mark_fired(call.host)
            sweep_notes()


def _read_payload() -> object:
    """Up to the end of the JSON, so that a caller that leaves the pipe open is still answered."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    chunks = []
    while chunk := os.read(sys.stdin.fileno(), _CHUNK):
        chunks.append(chunk)
        if chunk.rstrip().endswith(b"}") and (payload := quick_json.loads(b"".join(chunks))) is not None:
            return payload
    return None


def _bad_input(message: str) -> Exception:
    from compactor.core.errors import CompactorError

    return CompactorError(message)


def _complain(call: Call, hooks: Hooks, error: BaseException) -> object:
    try:
        from compactor.hook.log import log_fault

        message = f"compactor: {log_fault(call.host, error)}"
        if call.host in hooks:
            return hooks[call.host]().complain(call, message)
        print(message, file=sys.stderr, flush=True)
    except BaseException:  # with a broken installation, silence is all that is safe
        pass
    return None


def _give_up_at_deadline(call: Call, hooks: Hooks) -> None:
    """For a wait that nothing can interrupt."""
    time.sleep(DEADLINE)
    _answer(_complain(call, hooks, _bad_input(_OUT_OF_TIME)))


def _answer(reply: object) -> None:
    """Print one reply and leave at once: tearing the interpreter down only keeps the user waiting."""
    with _answering:
        try:
            if reply is not None:
                sys.stdout.buffer.write((reply if isinstance(reply, str) else quick_json.dumps(reply)).encode())
                sys.stdout.buffer.flush()
        finally:
            os._exit(0)
