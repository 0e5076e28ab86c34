"""Codex's hook: SessionStart, by when the transcript holds the compaction and all that came before it."""

from pathlib import Path
from typing import Any

from compactor.core.cap import Cap
from compactor.hook.invocation import Invocation
from compactor.hook.payload import Payload
from compactor.hook.replies import session_start_reply
from compactor.hook.start import start_session

_CAP = Cap(10_000, "bytes")


def respond(invocation: Invocation) -> dict[str, Any] | None:
    source = invocation.field("source")
    if invocation.field("hook_event_name") != "SessionStart" or source not in ("startup", "clear", "compact", "resume"):
        return None
    transcript, folder = invocation.path("transcript_path"), Path(invocation.field("cwd"))
    payload = Payload(invocation.field("session_id"), transcript, folder, _CAP, already_compacted=True)
    if source in ("startup", "clear"):
        return session_start_reply(start_session(invocation, payload))
    from compactor.hook.handler import Handler

    handler = Handler(invocation, payload)
    # "resume" is all that fires after /compact, quit and resume.
    return session_start_reply(handler.deliver() if source == "compact" else handler.resume())


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return {"systemMessage": message}
