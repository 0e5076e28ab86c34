"""The snapshot as a user's message, in the shape that the caller's other messages have."""

from collections.abc import Callable, Sequence
from typing import Any

from compactor.transcript import gemini, langchain
from compactor.transcript.fields import dicts_in, text_of
from compactor.transcript.records import as_record

PLAIN = "plain"  # OpenAI's, Anthropic's and Vercel's model messages


def _langchain_object(text: str) -> Any:
    from langchain_core.messages import HumanMessage

    return HumanMessage(text)


_SHAPES: dict[str, Callable[[str], Any]] = {
    PLAIN: lambda text: {"role": "user", "content": text},
    "bedrock": lambda text: {"role": "user", "content": [{"text": text}]},
    "gemini": lambda text: {"role": "user", "parts": [{"text": text}]},
    "vercel-ui": lambda text: {"id": "compactor", "role": "user", "parts": [{"type": "text", "text": text}]},
    "langchain": _langchain_object,
    "langchain-model-dump": lambda text: {"type": "human", "content": text},
    "langchain-to-dict": lambda text: {"type": "human", "data": {"content": text}},
    "langchain-dumpd": lambda text: {
        "lc": 1,
        "type": "constructor",
        "id": ["langchain", "schema", "messages", "HumanMessage"],
        "kwargs": {"content": text},
    },
}


def user_message(text: str, shape: str) -> Any:
    return _SHAPES[shape](text)


def message_text(message: Any) -> str:
    """Of a message in any of these shapes."""
    record = as_record(message)
    if not isinstance(record, dict):
        return ""
    if langchain.is_message(record):
        record = langchain.as_openai(record)
    return text_of(record.get("content") or record.get("parts"))


def shape_of(messages: Sequence[Any]) -> str:
    """A plain message may stand among the others, as a system prompt does, so any other shape wins."""
    return next((shape for shape in map(_shape, messages) if shape != PLAIN), PLAIN)


def _shape(message: Any) -> str:
    record = as_record(message)
    if not isinstance(record, dict):
        return PLAIN
    if langchain.is_message(record):
        if hasattr(message, "model_dump"):
            return "langchain"
        if "kwargs" in record:
            return "langchain-dumpd"
        return "langchain-to-dict" if "data" in record else "langchain-model-dump"
    if gemini.is_content(record):
        return "gemini"
    if dicts_in(record.get("parts")):
        return "vercel-ui"
    if record.get("role") == "user" and any("type" not in block for block in dicts_in(record.get("content"))):
        return "bedrock"
    return PLAIN
