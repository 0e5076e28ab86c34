"""What OpenCode's shim calls while a summary is being written. There is no transcript, so it sends the messages."""

from pathlib import Path
from typing import Any

from compactor.hook.call import Call
from compactor.hook.handler import Delivery, Handler, Payload
from compactor.hook.replies import shim_reply
from compactor.transcript.fields import string, table, tables


def respond(call: Call) -> dict[str, Any]:
    info, session_id = table(call.payload.get("info")), call.field("session_id")
    records = [{"info": info}, *tables(call.payload.get("messages"))]
    parent = string(info.get("parentID"))  # a subagent has a session of its own
    payload = Payload(
        parent or session_id, records, Path(call.field("cwd")), run_id=parent and session_id, already_compacted=True
    )
    return shim_reply(Handler(call, payload).deliver())


def complain(call: Call, message: str) -> dict[str, Any]:
    return shim_reply(Delivery(message=message))
