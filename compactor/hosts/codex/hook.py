"""Codex's hook: SessionStart, by when the transcript holds the compaction and all that came before it."""

from pathlib import Path
from typing import Any

from compactor.hook.handler import Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.hook.replies import session_start_reply
from compactor.pack.budget import Cap

_CAP = Cap(10_000, "bytes")


def respond(invocation: Invocation) -> dict[str, Any] | None:
    match invocation.field("hook_event_name"), invocation.field("source"):
        case "SessionStart", "compact":
            return session_start_reply(_handler(invocation).deliver())
        case "SessionStart", "resume":  # all that fires after /compact, quit and resume
            return session_start_reply(_handler(invocation).resume())
    return None


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return {"systemMessage": message}


def _handler(invocation: Invocation) -> Handler:
    transcript, folder = invocation.path("transcript_path"), Path(invocation.field("cwd"))
    return Handler(
        invocation, Payload(invocation.field("session_id"), transcript, folder, _CAP, already_compacted=True)
    )
