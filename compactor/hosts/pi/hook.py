"""What pi's shim calls after a compaction. Under --no-session there is no file, so it sends the entries."""

from pathlib import Path
from typing import Any

from compactor.hook.call import Call
from compactor.hook.handler import Delivery, Handler, Payload
from compactor.hook.replies import shim_reply
from compactor.transcript.fields import tables


def respond(call: Call) -> dict[str, Any]:
    source = call.path("transcript_path") or tables(call.payload.get("entries")) or None
    payload = Payload(call.field("session_id"), source, Path(call.field("cwd")), already_compacted=True)
    return shim_reply(Handler(call, payload).deliver())


def complain(call: Call, message: str) -> dict[str, Any]:
    return shim_reply(Delivery(message=message))
