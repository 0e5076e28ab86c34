"""The snapshot for a summary that is ending. There is no transcript, so the shim sends the messages."""

from pathlib import Path

from compactor.hook.handler import Handler
from compactor.hook.invocation import Invocation
from compactor.hook.payload import Delivery, Payload
from compactor.transcript.fields import as_dict, blocks_of, dicts_in, string
from compactor.transcript.protocol import Record


def deliver_snapshot(invocation: Invocation) -> Delivery:
    info, session_id = as_dict(invocation.payload.get("info")), invocation.field("session_id")
    messages = dicts_in(invocation.payload.get("messages"))
    _add_summary(messages, invocation.field("summary"), invocation.field("last_read"))
    records = [{"info": info}, *messages]
    parent, folder = string(info.get("parentID")), Path(invocation.field("cwd"))
    run_id = session_id if parent else ""  # a subagent has a session of its own
    payload = Payload(parent or session_id, records, folder, run_id=run_id, already_compacted=True)
    return Handler(invocation, payload).deliver()


def _add_summary(messages: list[Record], summary: str, last_read: str) -> None:
    """OpenCode saves the summary, and where the tail that its summariser did not read starts, only after the hook."""
    by_id = {string(as_dict(message.get("info")).get("id")): message for message in messages}
    summaries = [message for message in messages if as_dict(message.get("info")).get("summary") is True]
    if not (summary and summaries):
        return
    summaries[-1]["parts"] = [{"type": "text", "text": summary}]
    asking = by_id.get(string(summaries[-1]["info"].get("parentID")), {})
    for part in blocks_of(dicts_in(asking.get("parts")), "compaction"):
        part["tail_start_id"] = min((id for id in by_id if id > last_read), default="")
