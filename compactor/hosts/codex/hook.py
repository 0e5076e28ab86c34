"""Codex's hook: SessionStart, by when the transcript holds the compaction and all that came before it."""

from pathlib import Path
from typing import Any

from compactor.hook.handler import Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.hook.replies import session_start_reply
from compactor.pack.budget import Cap

_CAP = Cap(10_000, "bytes")


def respond(invocation: Invocation) -> dict[str, Any] | None:
    source = invocation.field("source")
    # "resume" is all that fires after /compact, quit and resume.
    if invocation.field("hook_event_name") != "SessionStart" or source not in ("compact", "resume"):
        return None
    transcript, folder = invocation.path("transcript_path"), Path(invocation.field("cwd"))
    payload = Payload(invocation.field("session_id"), transcript, folder, _CAP, already_compacted=True)
    handler = Handler(invocation, payload)
    return session_start_reply(handler.deliver() if source == "compact" else handler.resume())


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return {"systemMessage": message}
