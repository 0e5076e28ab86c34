"""What OpenCode's shim calls while a summary is being written. There is no transcript, so it sends the messages."""

from pathlib import Path

from compactor.hook.handler import Delivery, Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.transcript.fields import as_dict, dicts_in, string


def respond(invocation: Invocation) -> dict[str, str]:
    info, session_id = as_dict(invocation.payload.get("info")), invocation.field("session_id")
    records = [{"info": info}, *dicts_in(invocation.payload.get("messages"))]
    parent, folder = string(info.get("parentID")), Path(invocation.field("cwd"))
    run_id = session_id if parent else ""  # a subagent has a session of its own
    payload = Payload(parent or session_id, records, folder, run_id=run_id, already_compacted=True)
    return vars(Handler(invocation, payload).deliver())


def report_fault(invocation: Invocation, message: str) -> dict[str, str]:
    return vars(Delivery(message=message))
