"""Claude Code's hooks: PreCompact saves, SessionStart injects, and SessionEnd says which session was cleared.

SessionStart runs for every new session, so nothing heavy is imported until there is a snapshot to build.
"""

import json
import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

from compactor.core.cap import Cap
from compactor.core.errors import CompactorError
from compactor.hook.expiring import MINUTE, ExpiringText
from compactor.hook.invocation import Invocation
from compactor.hook.payload import Payload
from compactor.hook.replies import session_start_reply
from compactor.hook.start import start_session
from compactor.hosts.claude_code import NAME

if TYPE_CHECKING:
    from compactor.hook.handler import Handler

CAP = Cap(10_000, "utf-16")  # past this the model is given a file's path instead


def respond(invocation: Invocation) -> dict[str, Any] | str | None:
    if _is_from_another_host(invocation):
        invocation.is_from_another_host = True
        return {}  # Cursor logs empty output as a failure
    match invocation.field("hook_event_name"), invocation.field("source") or invocation.field("reason"):
        case "PreCompact", _:
            from compactor.gather.lists import LISTS_REQUEST

            _handler(invocation).save()
            return LISTS_REQUEST
        case "SessionStart", "compact":
            return None if _is_left_to_the_sdk(invocation) else session_start_reply(_handler(invocation).deliver())
        case "SessionStart", "resume":
            return session_start_reply(_handler(invocation).resume())
        case "SessionStart", "startup":
            return session_start_reply(start_session(invocation, _payload(invocation)))
        case "SessionStart", "clear":
            take_cleared = partial(_take_cleared, invocation)
            return session_start_reply(start_session(invocation, _payload(invocation), take_cleared))
        case "SessionEnd", "clear" if note := _clearing_note(invocation):
            note.write(json.dumps([invocation.field("session_id"), invocation.field("transcript_path")]), MINUTE)
    return None


def report_fault(invocation: Invocation, message: str) -> dict[str, Any] | None:
    # PreCompact has no channel to the user: whatever it prints goes to the summariser.
    return None if invocation.field("hook_event_name") == "PreCompact" else {"systemMessage": message}


def subagent_transcript(parent: Path, agent_id: str) -> Path:
    if not re.fullmatch(r"[\w-]+", agent_id):
        raise CompactorError(f"the payload's agent_id is not an id: {agent_id!r}")
    return parent.with_suffix("") / "subagents" / f"agent-{agent_id}.jsonl"


def sdk_note(session_id: str) -> ExpiringText:
    """Written before a compaction by a program that injects through `compactor_hooks`, with a policy of its own."""
    return ExpiringText(NAME, f"{session_id} sdk")


def _is_left_to_the_sdk(invocation: Invocation) -> bool:
    is_under_sdk = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-py")  # else it was resumed by hand
    return is_under_sdk and sdk_note(invocation.field("session_id")).read() is not None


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
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or invocation.field("cwd") or ".")
    return Payload(invocation.field("session_id"), invocation.path("transcript_path"), folder, CAP)


def _handler(invocation: Invocation) -> "Handler":
    from compactor.hook.handler import Handler

    payload, transcript = _payload(invocation), invocation.path("transcript_path")
    agent = invocation.field("agent_id") or (_unnamed_subagent(invocation, transcript) if transcript else "")
    if agent:
        payload = replace(payload, source=transcript and subagent_transcript(transcript, agent), run_id=agent)
    return Handler(invocation, payload)


def _clearing_note(invocation: Invocation) -> ExpiringText | None:
    """Only the host's process links a cleared session to the next. In containers, two may have the same id."""
    process, folder = os.environ.get("CLAUDE_PID"), os.fsencode(_payload(invocation).folder)
    return ExpiringText(invocation.host, f"cleared by {process} in {crc32(folder)}") if process else None


def _take_cleared(invocation: Invocation) -> Payload | None:
    note = _clearing_note(invocation)
    match json.loads((note and note.take()) or "null"):
        case [str(session_id), str(path)]:
            source = Path(path) if os.path.isfile(path) else None  # there is no file if nothing was said
            return replace(_payload(invocation), session_id=session_id, source=source)
    return None


def _unnamed_subagent(invocation: Invocation, transcript: Path) -> str:
    from compactor.hosts.claude_code.subagents import compacting_subagent, recent_subagents

    if invocation.field("source") == "resume" or not recent_subagents(transcript):
        return ""
    # Only PreCompact is told the trigger, and only a parent has /compact.
    trigger = ExpiringText(invocation.host, invocation.field("session_id"))
    if invocation.field("trigger"):
        trigger.write(invocation.field("trigger"), 15 * MINUTE)
    return "" if trigger.read() == "manual" else compacting_subagent(transcript)
