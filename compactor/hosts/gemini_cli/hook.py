"""Gemini CLI's hook: BeforeModel, which runs on every request and changes only that one.

So the text is built once for each compaction and then repeated from a file, with no heavy import.
"""

import os
from zlib import crc32

from compactor.hook.expiring import DAY, MINUTE, ExpiringText
from compactor.hook.invocation import Invocation
from compactor.hosts.gemini_cli import ACKNOWLEDGEMENT

_MAIN_AGENT = "<session_context>"  # subagents send their parent's session id, but start otherwise


def respond(invocation: Invocation) -> dict[str, object] | None:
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


def report_fault(invocation: Invocation, message: str) -> dict[str, object]:
    return {"systemMessage": message}


def _compacted_head(request: object) -> list[str]:
    """The summary, its acknowledgement and the message after them, if the history starts so.

    Versions in which a reply would replace the whole history acknowledge one place later, and are left alone.
    """
    match request:
        case {"messages": [{"content": str(summary)}, {"role": "model", "content": str(thanks)}, *tail]}:
            if summary.startswith(_MAIN_AGENT) and thanks.startswith(ACKNOWLEDGEMENT):
                return [summary, thanks, *map(str, tail[:1])]
    return []


def _build(invocation: Invocation, cached: ExpiringText, key: str) -> tuple[str, str]:
    from pathlib import Path

    from compactor.hook.handler import Handler, Payload

    folder = Path(os.environ.get("GEMINI_PROJECT_DIR") or invocation.field("cwd"))
    payload = Payload(
        invocation.field("session_id"), invocation.path("transcript_path"), folder, already_compacted=True
    )
    delivery = Handler(invocation, payload).deliver()
    if delivery.text:
        cached.write(delivery.text, DAY, key)
    return delivery.text, delivery.message
