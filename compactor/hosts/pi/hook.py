"""What pi's shim calls after a compaction. Under --no-session there is no file, so it sends the entries."""

from pathlib import Path

from compactor.hook.handler import Delivery, Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.transcript.fields import dicts_in


def respond(invocation: Invocation) -> dict[str, str]:
    source = invocation.path("transcript_path") or dicts_in(invocation.payload.get("entries")) or None
    payload = Payload(invocation.field("session_id"), source, Path(invocation.field("cwd")), already_compacted=True)
    return vars(Handler(invocation, payload).deliver())


def report_fault(invocation: Invocation, message: str) -> dict[str, str]:
    return vars(Delivery(message=message))
