"""Claude Code's hooks: PreCompact saves, SessionStart injects."""

import os
import re
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.gather.lists import LISTS_REQUEST
from compactor.hook.expiring import MINUTE, ExpiringText
from compactor.hook.handler import Handler, Payload
from compactor.hook.invocation import Invocation
from compactor.hook.replies import session_start_reply
from compactor.hosts.claude_code.subagents import compacting_subagent, recent_subagents
from compactor.pack.budget import Cap

CAP = Cap(10_000, "utf-16")  # past this the model is given a file's path instead


def respond(invocation: Invocation) -> dict[str, Any] | str | None:
    if _is_from_another_host(invocation):
        invocation.is_from_another_host = True
        return {}  # Cursor logs empty output as a failure
    match invocation.field("hook_event_name"), invocation.field("source"):
        case "PreCompact", _:
            Handler(invocation, _payload(invocation)).save()
            return LISTS_REQUEST
        case "SessionStart", "compact":
            return session_start_reply(Handler(invocation, _payload(invocation)).deliver())
        case "SessionStart", "resume":
            return session_start_reply(Handler(invocation, _payload(invocation)).resume())
    return None


def report_fault(invocation: Invocation, message: str) -> dict[str, Any] | None:
    # PreCompact has no channel to the user: whatever it prints goes to the summariser.
    return None if invocation.field("hook_event_name") == "PreCompact" else {"systemMessage": message}


def subagent_transcript(parent: Path, agent_id: str) -> Path:
    if not re.fullmatch(r"[\w-]+", agent_id):
        raise CompactorError(f"the payload's agent_id is not an id: {agent_id!r}")
    return parent.with_suffix("") / "subagents" / f"agent-{agent_id}.jsonl"


def _is_from_another_host(invocation: Invocation) -> bool:
    """Cursor and Copilot CLI run Claude Code's hooks too, but drop what they print."""
    # COPILOT_CLI alone proves nothing: a Claude Code that was started from Copilot's shell inherits it.
    is_copilot = os.environ.get("COPILOT_CLI") and "timestamp" in invocation.payload
    return bool(
        "cursor_version" in invocation.payload
        or is_copilot
        or invocation.field("transcript_path").endswith("events.jsonl")
    )


def _payload(invocation: Invocation) -> Payload:
    transcript = invocation.path("transcript_path")
    agent = invocation.field("agent_id") or (_unnamed_subagent(invocation, transcript) if transcript else "")
    if agent and transcript:
        transcript = subagent_transcript(transcript, agent)
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or invocation.field("cwd") or ".")
    return Payload(invocation.field("session_id"), transcript, folder, CAP, run_id=agent)


def _unnamed_subagent(invocation: Invocation, transcript: Path) -> str:
    if invocation.field("source") == "resume" or not recent_subagents(transcript):
        return ""
    # Only PreCompact is told the trigger, and only a parent has /compact.
    trigger = ExpiringText(invocation.host, invocation.field("session_id"))
    if invocation.field("trigger"):
        trigger.write(invocation.field("trigger"), 15 * MINUTE)
    return "" if trigger.read() == "manual" else compacting_subagent(transcript)
