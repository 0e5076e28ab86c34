"""What OpenCode's shim calls while a summary is being written. There is no transcript, so it sends the messages."""

from pathlib import Path
from typing import Any

from compactor.hook.handler import Delivery, Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.hook.replies import shim_reply
from compactor.transcript.fields import as_dict, dicts_in, string


def respond(invocation: Invocation) -> dict[str, Any]:
    info, session_id = as_dict(invocation.payload.get("info")), invocation.field("session_id")
    records = [{"info": info}, *dicts_in(invocation.payload.get("messages"))]
    parent = string(info.get("parentID"))  # a subagent has a session of its own
    payload = Payload(
        parent or session_id,
        records,
        Path(invocation.field("cwd")),
        run_id=parent and session_id,
        already_compacted=True,
    )
    return shim_reply(Handler(invocation, payload).deliver())


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return shim_reply(Delivery(message=message))
