"""Gemini CLI's hook: BeforeModel, which runs on every request and changes only that one.

So the text is built once for each compaction and then repeated from a file, with no heavy import.
"""

import os
from zlib import crc32

from compactor.hook.call import Call
from compactor.hook.expiring import DAY, MINUTE, ExpiringText

ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"
_MAIN_AGENT = "<session_context>"  # subagents send their parent's session id, but start otherwise


def respond(call: Call) -> dict[str, object] | None:
    head = _compacted_head(call.payload.get("llm_request"))
    if not head:
        return None
    summary, _, *tail = head
    cached = ExpiringText(call.host, call.field("session_id"))
    key = f"{len(summary)} {crc32(''.join([summary, *tail]).encode(errors='replace'))}"
    text, message = cached.read(key), ""
    if text is None:
        cached.write("", 5 * MINUTE, key)  # should this run out of time, the next requests do not wait as well
        text, message = _build(call, cached, key)

    reply: dict[str, object] = {"systemMessage": message} if message else {}
    if text:  # the host merges by position, so the first message alone is sent back
        request = {"messages": [{"role": "user", "content": f"{summary}\n\n{text}"}]}
        reply["hookSpecificOutput"] = {"hookEventName": "BeforeModel", "llm_request": request}
    return reply or None


def complain(call: Call, message: str) -> dict[str, object]:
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


def _build(call: Call, cached: ExpiringText, key: str) -> tuple[str, str]:
    from pathlib import Path

    from compactor.hook.handler import Handler, Payload

    folder = Path(os.environ.get("GEMINI_PROJECT_DIR") or call.field("cwd"))
    payload = Payload(call.field("session_id"), call.path("transcript_path"), folder, already_compacted=True)
    delivery = Handler(call, payload).deliver()
    if delivery.text:
        cached.write(delivery.text, DAY, key)
    return delivery.text, delivery.message
