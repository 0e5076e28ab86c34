"""Qwen Code's hooks: PreCompact asks for the lists, SessionStart injects.

The text goes into the system prompt, in place of the last. It is never saved, so a resumed session is owed it again.
"""

import os
from pathlib import Path
from typing import Any

from compactor.hook.invocation import Invocation
from compactor.hook.payload import Delivery, Payload
from compactor.hook.replies import session_start_reply
from compactor.hook.start import start_session


def respond(invocation: Invocation) -> dict[str, Any] | None:
    if invocation.field("agent_id"):  # nothing follows a subagent's compaction
        return None
    match invocation.field("hook_event_name"):
        case "PreCompact":
            from compactor.gather.lists import LISTS_REQUEST

            return {"hookSpecificOutput": {"hookEventName": "PreCompact", "additionalContext": LISTS_REQUEST}}
        case "SessionStart":
            return session_start_reply(_deliver(invocation, invocation.field("source")))
    return None


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return {"systemMessage": message}


def _deliver(invocation: Invocation, source: str) -> Delivery:
    if source in ("startup", "clear"):
        return start_session(invocation, _payload(invocation))
    from compactor.hook.handler import Handler

    handler = Handler(invocation, _payload(invocation))
    return handler.deliver() if source == "compact" else handler.resume(has_lost_notice=True)


def _payload(invocation: Invocation) -> Payload:
    return Payload(
        invocation.field("session_id"),
        invocation.path("transcript_path"),
        Path(os.environ.get("QWEN_PROJECT_DIR") or invocation.field("cwd")),
        already_compacted=True,
        event_id=invocation.field("timestamp"),
    )
