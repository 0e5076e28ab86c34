"""`compactor hook HOST`: the boundary that turns every fault into a message and exit status 0.

Some hosts run this on every request, so nothing heavy is imported until there is work to do.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from compactor.core.errors import CompactorError
from compactor.hook.alarm import interrupted_after
from compactor.hook.expiring import delete_expired_texts
from compactor.hook.fired import mark_fired
from compactor.hook.invocation import Invocation
from compactor.hook.protocol import Hook
from compactor.judge import JUDGING

if TYPE_CHECKING:
    from compactor.transcript.protocol import Readers

Hooks = Mapping[str, Callable[[], Hook]]  # by host; each call imports one hook

DEADLINE = 10.0  # seconds
_READING_SHARE = 0.7  # of the deadline; the rest is for packing
_INTERRUPT_SHARE, _REPEAT_SHARE = 0.9, 0.05  # it repeats, since a failed build is tried again with the default policy
_OUT_OF_TIME = "ran out of time"
_CHUNK = 256 * 1024

_replying = threading.Lock()


def run_hook(arguments: list[str], hooks: Hooks, readers: "Readers") -> None:
    for name, value in list(os.environ.items()):
        if value == f"${name}":  # our entry passes on a variable that is not set
            del os.environ[name]
    if os.environ.get(JUDGING):  # the host that runs us is itself the judge
        _reply_and_exit(None)
    invocation = Invocation(arguments, readers, read_until=time.monotonic() + DEADLINE * _READING_SHARE)
    threading.Thread(target=_give_up_at_deadline, args=(invocation, hooks), daemon=True).start()
    try:
        with interrupted_after(DEADLINE * _INTERRUPT_SHARE, _OUT_OF_TIME, repeat=DEADLINE * _REPEAT_SHARE):
            reply = _respond(invocation, hooks)
    except BaseException as error:
        reply = _report_fault(invocation, hooks, error)
    _reply_and_exit(reply)


def _respond(invocation: Invocation, hooks: Hooks) -> object:
    if invocation.host not in hooks:
        raise CompactorError(f"unknown host {invocation.host!r}; expected one of: {', '.join(hooks)}")
    payload = _read_payload()
    if not isinstance(payload, dict):
        raise CompactorError("the hook expects the host's JSON payload on stdin")
    invocation.payload = payload
    try:
        return hooks[invocation.host]().respond(invocation)
    finally:
        if not invocation.is_from_another_host:
            mark_fired(invocation.host)
            delete_expired_texts()


def _read_payload() -> object:
    """Up to the end of the JSON, so that a caller that leaves the pipe open is still answered."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    received = bytearray()
    while chunk := os.read(sys.stdin.fileno(), _CHUNK):
        received += chunk
        if chunk.rstrip().endswith(b"}"):
            with suppress(ValueError, RecursionError):  # more may follow
                return json.loads(received.decode("utf-8-sig", "replace"))
    return None


def _report_fault(invocation: Invocation, hooks: Hooks, error: BaseException) -> object:
    with suppress(BaseException):  # with a broken installation, silence is all that is safe
        from compactor.core.faults import Fault
        from compactor.hook.log import log_fault

        message = f"compactor: {log_fault(invocation.host, Fault.of(error))}"
        if invocation.host in hooks:
            return hooks[invocation.host]().report_fault(invocation, message)
        print(message, file=sys.stderr, flush=True)
    return None


def _give_up_at_deadline(invocation: Invocation, hooks: Hooks) -> None:
    """For a wait that no signal can interrupt."""
    time.sleep(DEADLINE)
    _reply_and_exit(_report_fault(invocation, hooks, CompactorError(_OUT_OF_TIME)))


def _reply_and_exit(reply: object) -> None:
    """Print one reply and leave at once, even if the other thread is stuck."""
    with _replying:
        try:
            if reply is not None:
                # `dumps` writes ASCII only, which matters since some hosts decode a reply in chunks.
                sys.stdout.buffer.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())
                sys.stdout.buffer.flush()
        finally:
            os._exit(0)
