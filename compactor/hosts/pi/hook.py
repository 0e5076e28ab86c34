"""What pi's shim calls before a session's first prompt, and after a compaction."""

from pathlib import Path

from compactor.hook.invocation import Invocation
from compactor.hook.payload import Delivery, Payload
from compactor.hook.start import start_session


def respond(invocation: Invocation) -> dict[str, str]:
    session_id, folder = invocation.field("session_id"), Path(invocation.field("cwd"))
    if invocation.field("event") == "start":
        return vars(start_session(invocation, Payload(session_id, None, folder)))
    from compactor.hook.handler import Handler
    from compactor.transcript.fields import dicts_in

    # Under --no-session there is no file, so the shim sends the entries.
    source = invocation.path("transcript_path") or dicts_in(invocation.payload.get("entries")) or None
    payload = Payload(session_id, source, folder, already_compacted=True)
    return vars(Handler(invocation, payload).deliver())


def report_fault(invocation: Invocation, message: str) -> dict[str, str]:
    return vars(Delivery(message=message))
