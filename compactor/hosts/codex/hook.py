"""Codex's hook: SessionStart, by when the transcript holds the compaction and all that came before it."""

from pathlib import Path
from typing import Any

from compactor.hook.call import Call
from compactor.hook.handler import Handler, Payload
from compactor.hook.replies import session_start_reply
from compactor.pack.budget import Cap

_CAP = Cap(10_000, "bytes")


def respond(call: Call) -> dict[str, Any] | None:
    match call.field("hook_event_name"), call.field("source"):
        case "SessionStart", "compact":
            return session_start_reply(_handler(call).deliver())
        case "SessionStart", "resume":  # all that fires after /compact, quit and resume
            return session_start_reply(_handler(call).resume())
    return None


def complain(call: Call, message: str) -> dict[str, Any]:
    return {"systemMessage": message}


def _handler(call: Call) -> Handler:
    transcript, folder = call.path("transcript_path"), Path(call.field("cwd"))
    return Handler(call, Payload(call.field("session_id"), transcript, folder, _CAP, already_compacted=True))
