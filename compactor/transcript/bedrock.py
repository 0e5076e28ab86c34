"""Bedrock Converse's content blocks as Anthropic's. Each has no `type`, and one key that names its kind."""

from typing import Any

from compactor.transcript.fields import as_dict, dicts_in, text_of
from compactor.transcript.results import output_text


def typed_block(block: Any) -> Any:
    """Any other block is returned as it is."""
    if not isinstance(block, dict) or "type" in block:
        return block
    match block:
        case {"text": text} | {"guardContent": {"text": {"text": text}}}:
            return {"type": "text", "text": text}
        case {"citationsContent": {"content": cited}}:
            return {"type": "text", "text": text_of(cited)}
        case {"toolUse": dict(call)}:
            return call | {"type": "tool_use", "id": call.get("toolUseId")}
        case {"toolResult": dict(result)}:
            return {
                "type": "tool_result",
                "tool_use_id": result.get("toolUseId"),
                "content": "\n".join(filter(None, map(_result_text, dicts_in(result.get("content"))))),
                "is_error": result.get("status") == "error",
            }
    kind = next(iter(block), "")
    return as_dict(block.get(kind)) | {"type": kind}


def _result_text(block: dict[str, Any]) -> str:
    return output_text(block["json"]) if "json" in block else text_of(block)
