"""Claude Code's hooks: PreCompact saves, SessionStart injects."""

import os
import re
from pathlib import Path
from typing import Any

from compactor.errors import CompactorError
from compactor.hook.call import Call
from compactor.hook.capture import Capture, Delivery, HostSession
from compactor.packing.room import Cap

_CAP = Cap(10_000, "utf-16")

# After a manual /compact this is echoed to the user and the model, so it stays short.
SUMMARISER_INSTRUCTION = (
    'End the summary with a line "Standing instructions:", then each rule that the user gave and that '
    "still applies, as an exact quote of their words, one a line."
)


def respond(call: Call) -> dict[str, Any] | str | None:
    match call.field("hook_event_name"), call.field("source"):
        case "PreCompact", _:
            Capture(call, _session(call)).save()
            return SUMMARISER_INSTRUCTION
        case "SessionStart", "compact":
            return _reply(Capture(call, _session(call)).deliver())
        case "SessionStart", "resume":
            return _reply(Capture(call, _session(call)).resume())
    return None


def complain(call: Call, message: str) -> dict[str, Any] | None:
    # PreCompact has no channel to the user: whatever it prints goes to the summariser.
    return None if call.field("hook_event_name") == "PreCompact" else {"systemMessage": message}


def _session(call: Call) -> HostSession:
    transcript = Path(path) if (path := call.field("transcript_path")) else None
    agent = call.field("agent_id")
    if agent and transcript:
        if not re.fullmatch(r"[\w-]+", agent):
            raise CompactorError(f"the payload's agent_id is not an id: {agent!r}")
        transcript = transcript.with_suffix("") / "subagents" / f"agent-{agent}.jsonl"
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or call.field("cwd") or ".")
    return HostSession(call.field("session_id"), transcript, folder, _CAP, run_id=agent)


def _reply(delivery: Delivery) -> dict[str, Any] | None:
    reply: dict[str, Any] = {}
    if delivery.text:
        reply["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": delivery.text}
    if delivery.message:
        reply["systemMessage"] = delivery.message
    return reply or None
