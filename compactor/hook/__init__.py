"""`compactor hook HOST`: the boundary that turns every fault into a message and exit status 0.

Some hosts run this on every request, so nothing heavy is imported until there is work to do.
"""

import _thread
import json
import os
import sys
import time

from compactor.hook.call import Call
from compactor.hosts import HOSTS

DEADLINE = 10.0  # seconds; reading stops earlier, to leave time for packing
_READING_SHARE = 0.7

_answering = _thread.allocate_lock()


def run_hook(arguments: list[str]) -> None:
    call = Call(arguments, read_until=time.monotonic() + DEADLINE * _READING_SHARE)
    _thread.start_new_thread(_give_up_at_deadline, (call,))
    try:
        reply = _respond(call)
    except BaseException as error:
        reply = _complain(call, error)
    _answer(reply)


def _respond(call: Call) -> object:
    if call.host not in HOSTS:
        raise _bad_input(f"unknown host {call.host!r}; expected one of: {', '.join(HOSTS)}")
    raw = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    try:
        payload = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise _bad_input("the hook expects the host's JSON payload on stdin")
    call.payload = payload
    return _host_hook(call).respond(call)


def _host_hook(call: Call):  # type: ignore[no-untyped-def]
    return __import__(f"{HOSTS[call.host]}.hook", fromlist=["respond"])


def _bad_input(message: str) -> Exception:
    from compactor.errors import CompactorError

    return CompactorError(message)


def _complain(call: Call, error: BaseException) -> object:
    try:
        from compactor.hook.log import log_fault

        message = f"compactor: {log_fault(call.host, error)}"
        if call.host in HOSTS:
            return _host_hook(call).complain(call, message)
        print(message, file=sys.stderr, flush=True)
    except BaseException:  # with a broken installation, silence is all that is safe
        pass
    return None


def _give_up_at_deadline(call: Call) -> None:
    time.sleep(DEADLINE)
    _answer(_complain(call, _bad_input(f"gave up after {DEADLINE:g} s")))


def _answer(reply: object) -> None:
    """Print one reply and leave at once: tearing the interpreter down only keeps the user waiting."""
    with _answering:
        try:
            if reply is not None:
                sys.stdout.buffer.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())
                sys.stdout.buffer.flush()
        finally:
            os._exit(0)
