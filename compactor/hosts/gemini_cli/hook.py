"""Gemini CLI's hooks. BeforeModel runs on every request and changes only that one.

So the text is built once for each compaction and then repeated from a file, with no heavy import.
A new session's notice is left in a file by SessionStart, and BeforeAgent adds it to the first prompt.
"""

import os
from typing import TYPE_CHECKING
from zlib import crc32

from compactor.hook.expiring import DAY, MINUTE, ExpiringText
from compactor.hook.invocation import Invocation
from compactor.hosts.gemini_cli import ACKNOWLEDGEMENT
from compactor.system.state_path import state_path

if TYPE_CHECKING:
    from compactor.hook.payload import Payload

_MAIN_AGENT = "<session_context>"  # subagents send their parent's session id, but start otherwise


def respond(invocation: Invocation) -> dict[str, object] | None:
    match invocation.field("hook_event_name"):
        case "SessionStart":
            return None if invocation.field("source") == "resume" else _start(invocation)
        case "BeforeAgent":
            text = _pending_notice(invocation).take()
            return {"hookSpecificOutput": {"hookEventName": "BeforeAgent", "additionalContext": text}} if text else None
    return _before_model(invocation)


def report_fault(invocation: Invocation, message: str) -> dict[str, object]:
    return {"systemMessage": message}


def _before_model(invocation: Invocation) -> dict[str, object] | None:
    head = _compacted_head(invocation.payload.get("llm_request"))
    if not head:
        return None
    summary, _, *tail = head
    cached = ExpiringText(invocation.host, invocation.field("session_id"))
    key = f"{len(summary)} {crc32(''.join([summary, *tail]).encode(errors='replace'))}"
    text, message = cached.read(key), ""
    if text is None:
        cached.write("", 5 * MINUTE, key)  # should this run out of time, the next requests do not wait as well
        text, message = _build(invocation, cached, key)

    reply: dict[str, object] = {"systemMessage": message} if message else {}
    if text:  # the host merges by position, so the first message alone is sent back
        request = {"messages": [{"role": "user", "content": f"{summary}\n\n{text}"}]}
        reply["hookSpecificOutput"] = {"hookEventName": "BeforeModel", "llm_request": request}
    return reply or None


def _compacted_head(request: object) -> list[str]:
    """The summary, its acknowledgement and the message after them, if the history starts so.

    Versions in which a reply would replace the whole history acknowledge one place later, and are left alone.
    """
    match request:
        case {"messages": [{"content": str(summary)}, {"role": "model", "content": str(thanks)}, *tail]}:
            if summary.startswith(_MAIN_AGENT) and thanks.startswith(ACKNOWLEDGEMENT):
                return [summary, thanks, *map(str, tail[:1])]
    return []


def _payload(invocation: Invocation) -> "Payload":
    from pathlib import Path

    from compactor.hook.payload import Payload

    folder = Path(os.environ.get("GEMINI_PROJECT_DIR") or invocation.field("cwd"))
    return Payload(invocation.field("session_id"), invocation.path("transcript_path"), folder, already_compacted=True)


def _start(invocation: Invocation) -> dict[str, object] | None:
    """Its own context would go in front of the first prompt, and a resumed session drops a message that starts so."""
    from compactor.hook.start import start_session

    delivery = start_session(invocation, _payload(invocation))
    if delivery.text and not _pending_notice(invocation).write(delivery.text, 7 * DAY):
        return report_fault(invocation, f"compactor: the agent was told nothing: cannot write in {state_path()}")
    return {"systemMessage": delivery.message} if delivery.message else None


def _pending_notice(invocation: Invocation) -> ExpiringText:
    return ExpiringText(invocation.host, f"{invocation.field('session_id')} start")


def _build(invocation: Invocation, cached: ExpiringText, key: str) -> tuple[str, str]:
    from compactor.hook.handler import Handler

    delivery = Handler(invocation, _payload(invocation)).deliver()
    if delivery.text:
        cached.write(delivery.text, DAY, key)
    return delivery.text, delivery.message
