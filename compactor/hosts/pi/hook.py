"""What pi's shim calls after a compaction. Under --no-session there is no file, so it sends the entries."""

from pathlib import Path
from typing import Any

from compactor.hook.handler import Delivery, Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.hook.replies import shim_reply
from compactor.transcript.fields import dicts_in


def respond(invocation: Invocation) -> dict[str, Any]:
    source = invocation.path("transcript_path") or dicts_in(invocation.payload.get("entries")) or None
    payload = Payload(invocation.field("session_id"), source, Path(invocation.field("cwd")), already_compacted=True)
    return shim_reply(Handler(invocation, payload).deliver())


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return shim_reply(Delivery(message=message))
