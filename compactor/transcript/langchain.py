"""LangChain's messages as OpenAI's. It saves them in three forms: `messages_to_dict`, `dumpd` and `model_dump`."""

from compactor.transcript.fields import as_dict, dicts_in, string, text_of, texts_of
from compactor.transcript.protocol import Record

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function"}
_KINDS = (*_ROLES, "chat", "generic", "remove")


def is_message(record: Record) -> bool:
    kind, fields = _kind_and_fields(record)
    return kind in _KINDS and "content" in fields and ("role" not in record or kind in ("chat", "generic"))


def as_openai(record: Record) -> Record:
    kind, fields = _kind_and_fields(record)
    content, extras = fields.get("content"), as_dict(fields.get("additional_kwargs"))
    if extras.get("lc_source") == "summarization":
        return {"type": "compaction", "summary": text_of(content)}
    if kind == "remove":
        return {"role": "system"}  # it drops a message from the context, which does not unsay it
    calls = dicts_in(fields.get("tool_calls")) or dicts_in(extras.get("tool_calls"))
    if calls and isinstance(content, list):  # the provider's own blocks repeat the calls
        ids = [call.get("id") for call in calls]
        content = [block for block in content if _call_id(as_dict(block)) not in ids]
    role = string(fields.get("role")) or kind
    return fields | {
        "type": "message",
        "role": _ROLES.get(role, role),
        "content": content,
        "tool_calls": calls,
        "function_call": None if calls else extras.get("function_call"),
    }


def _kind_and_fields(record: Record) -> tuple[str, Record]:
    """The kind is like "ai", "AIMessage" or "AIMessageChunk"."""
    if record.get("type") == "constructor":
        kind, fields = "".join(texts_of(record.get("id"))[-1:]), as_dict(record.get("kwargs"))
    else:
        kind, fields = string(record.get("type")), as_dict(record.get("data")) or record
    return kind.removesuffix("Chunk").removesuffix("Message").lower(), fields


def _call_id(block: Record) -> str:
    return string(block.get("call_id")) or string(block.get("id"))
