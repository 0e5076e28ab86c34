"""Copilot CLI's hooks. Nothing fires after a compaction, and the output of preCompact is ignored.

So preCompact leaves the snapshot in a file, and the next prompt or tool result carries it, with no heavy import.
"""

import os
import sys
import time
from typing import TYPE_CHECKING

from compactor.hook.expiring import DAY, ExpiringText
from compactor.hook.invocation import Invocation
from compactor.system.state_path import state_path

if TYPE_CHECKING:
    from compactor.hook.payload import Payload

_CAP = 9_000  # bytes; all hooks share 10 KB
_LAG = 1.0  # seconds to wait for the transcript, which usually needs a tenth of that
_TAIL = 256 * 1024


def respond(invocation: Invocation) -> dict[str, object] | None:
    if invocation.event == "sessionStart":
        return _start(invocation)
    pending = ExpiringText(invocation.host, invocation.field("sessionId"))
    if invocation.event == "preCompact":
        _prepare(invocation, pending)
        return None
    text = pending.take()
    return {"additionalContext": text} if text else None


def report_fault(invocation: Invocation, message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _payload(invocation: Invocation) -> "Payload":
    from pathlib import Path

    from compactor.core.cap import Cap
    from compactor.hook.payload import Payload

    folder = Path(os.environ.get("COPILOT_PROJECT_DIR") or invocation.field("cwd"))
    return Payload(invocation.field("sessionId"), invocation.path("transcriptPath"), folder, Cap(_CAP, "bytes"))


def _start(invocation: Invocation) -> dict[str, object] | None:
    """A resumed session is told again, since the host does not save the text."""
    from dataclasses import replace

    from compactor.hook.start import start_session

    payload = replace(_payload(invocation), event_id=str(invocation.payload.get("timestamp")))
    delivery = start_session(invocation, payload)
    if delivery.message:
        report_fault(invocation, delivery.message)
    return {"additionalContext": delivery.text} if delivery.text else None


def _prepare(invocation: Invocation, pending: ExpiringText) -> None:
    from compactor.hook.handler import Handler

    _wait_for_own_record(invocation)
    delivery = Handler(invocation, _compacting_agent(invocation)).deliver()
    if delivery.text and not pending.write(delivery.text, 7 * DAY):
        report_fault(invocation, f"compactor: no snapshot: cannot write in {state_path()}")
    elif delivery.message:
        report_fault(invocation, delivery.message)


def _compacting_agent(invocation: Invocation) -> "Payload":
    """A subagent's payload has its own id for the session's, beside the path of the session's transcript."""
    from dataclasses import replace

    from compactor.hosts.copilot_cli.subagents import own_records

    payload, agent_id, path = _payload(invocation), invocation.field("agentId"), invocation.path("transcriptPath")
    if not agent_id or not path or path.parent.name == agent_id:
        return payload
    return replace(payload, session_id=path.parent.name, run_id=agent_id, source=own_records(path, agent_id))


def _wait_for_own_record(invocation: Invocation) -> None:
    """Writes lag. Once the start of this very hook is in the transcript, so is everything before it."""
    from compactor.transcript.edges import last_records

    path, timestamp = invocation.path("transcriptPath"), invocation.payload.get("timestamp")
    give_up = time.monotonic() + _LAG
    while timestamp and path and os.path.isfile(path) and time.monotonic() < give_up:
        for record in last_records(path, _TAIL):
            match record:
                case {"type": "hook.start", "data": {"hookType": "preCompact", "input": {"timestamp": started}}}:
                    if started == timestamp:
                        return
        time.sleep(0.02)
