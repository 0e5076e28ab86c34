"""Qwen Code's hooks: PreCompact asks for the lists, SessionStart injects.

The text goes into the system prompt, in place of the last. It is never saved, so a resumed session is owed it again.
"""

import os
from pathlib import Path
from typing import Any

from compactor.gather.lists import LISTS_REQUEST
from compactor.hook.handler import Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.hook.replies import session_start_reply


def respond(invocation: Invocation) -> dict[str, Any] | None:
    if invocation.field("agent_id"):  # nothing follows a subagent's compaction
        return None
    match invocation.field("hook_event_name"), invocation.field("source"):
        case "PreCompact", _:
            return {"hookSpecificOutput": {"hookEventName": "PreCompact", "additionalContext": LISTS_REQUEST}}
        case "SessionStart", "compact":
            return session_start_reply(Handler(invocation, _payload(invocation)).deliver())
        case "SessionStart", "resume":
            return session_start_reply(Handler(invocation, _payload(invocation)).resume())
    return None


def report_fault(invocation: Invocation, message: str) -> dict[str, Any]:
    return {"systemMessage": message}


def _payload(invocation: Invocation) -> Payload:
    return Payload(
        invocation.field("session_id"),
        invocation.path("transcript_path"),
        Path(os.environ.get("QWEN_PROJECT_DIR") or invocation.field("cwd")),
        already_compacted=True,
        event_id=invocation.field("timestamp"),
    )
