"""Message lists: OpenAI chat, OpenAI Responses, Anthropic, Bedrock, Gemini, LangChain and the Vercel AI SDK.

One reader with no state takes them all, so a list read in steps gives what it gives when read whole.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from compactor.core.events import AgentText, Aside, Event, Injected, Outcome, ToolCall, ToolResult
from compactor.core.marker import split_snapshot
from compactor.transcript import bedrock, gemini, langchain
from compactor.transcript.fields import as_dict, blocks_of, dicts_in, integer, parse_dict, string, text_of, texts_of
from compactor.transcript.protocol import InvalidMessage, Record, RefusedFormat, Skipped
from compactor.transcript.refused import refused_format
from compactor.transcript.results import infer_result, output_text
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import compaction, is_summary, user_texts
from compactor.transcript.vercel import model_part_events, ui_part_events

_ROLES = ("user", "assistant", "system", "developer", "tool", "function")
_BODIES = ("content", "parts", "tool_calls", "function_call")
_ITEMS = re.compile(
    r"(?:function|custom_tool|local_shell|shell|apply_patch|mcp)_call|\w+_call_output|mcp_approval_(?:request|response)"
    r"|compaction(?:_summary)?|reasoning"
)
_TEXT_BLOCKS = ("text", "input_text", "output_text")
# These are known to hold nothing for a snapshot: thoughts, media, lookups and bookkeeping.
_PASSED_OVER_BLOCKS = re.compile(
    r"(?:redacted_)?thinking|reasoning.*|refusal|(?:input_|output_)?(?:image|audio|video|file)(?:_url|_file)?"
    r"|document|text-plain|search_?[rR]esult|source.*|container_upload|cachePoint|guardContent|step-start|data-.*"
)
_PASSED_OVER_ITEMS = re.compile(
    r"(?:web_search|file_search|tool_search|computer|code_interpreter|image_generation)_call|tool_search_output"
    r"|mcp_list_tools|additional_tools|item_reference|compaction_trigger"
)


@dataclass
class Reader:
    checkpoint: str = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("role") in _ROLES and any(key in record for key in _BODIES):
            return True
        is_converted = gemini.is_content(record) or langchain.is_message(record)
        return _is_item(record) or is_converted or bool(refused_format(record))

    def read(self, line: int, record: Record) -> Iterator[Event | Skipped]:
        if line == 0:
            return  # the rest of a request, such as its model and system prompt
        if what := refused_format(record):
            raise RefusedFormat(f": cannot read {what}")
        if langchain.is_message(record):
            record = langchain.as_openai(record)
        if gemini.is_content(record):
            yield from gemini.content_events(line, record)
        elif _is_item(record) or ("role" not in record and string(record.get("type")) not in ("", "message")):
            yield from item_events(line, record)
        elif parts := [part for part in dicts_in(record.get("parts")) if "type" in part]:
            yield from _ui_message(line, record, parts)
        else:
            yield from _message(line, record)


def _message(line: int, record: Record) -> Iterator[Event | Skipped]:
    role, content = _role_and_content(record)
    if role == "user":
        yield from _user(line, _blocks(content))
    elif role == "assistant":
        yield from _assistant(line, _blocks(content))
        yield from _listed_calls(line, record)
    elif role == "tool" and _has_vercel_parts(content):
        for part in dicts_in(content):
            yield from model_part_events(line, part)
    elif role in ("tool", "function"):
        call_id = string(record.get("tool_call_id")) or string(record.get("name"))
        is_error = record.get("is_error") is True or record.get("status") == "error"
        yield infer_result(line, call_id, output_text(content), is_error)
    elif is_summary(text := text_of(content)):
        yield from compaction(line, text)
    elif split_snapshot(text)[1]:
        yield Injected(line)


def _is_item(record: Record) -> bool:
    kind = string(record.get("type"))
    return bool(_ITEMS.fullmatch(kind) or _PASSED_OVER_ITEMS.fullmatch(kind))


def _role_and_content(record: Record) -> tuple[str, Any]:
    role, content = record.get("role"), record.get("content")
    if role not in _ROLES:
        found = "nothing" if role is None else repr(role[:40]) if isinstance(role, str) else type(role).__name__
        raise InvalidMessage(f".role: expected one of {', '.join(_ROLES)}, got {found}")
    if role == "user" and "content" not in record and record.get("parts") != []:
        raise InvalidMessage(".content: missing")
    if not isinstance(content, str | list | None) and role not in ("tool", "function"):
        raise InvalidMessage(f".content: expected text or a list of blocks, got {type(content).__name__}")
    if not isinstance(calls := record.get("tool_calls"), list | None):
        raise InvalidMessage(f".tool_calls: expected a list, got {type(calls).__name__}")
    names_its_call = string(record.get("tool_call_id")) or string(record.get("name")) or _has_vercel_parts(content)
    if role == "tool" and not names_its_call:
        raise InvalidMessage(".tool_call_id: expected the id of a tool call")
    return string(role), content


def _has_vercel_parts(content: Any) -> bool:
    return bool(blocks_of(content, "tool-result") or blocks_of(content, "tool-approval-response"))


def _ui_message(line: int, record: Record, parts: list[Record]) -> Iterator[Event | Skipped]:
    """Vercel's. One such message holds many steps, so the order of its parts matters."""
    if record.get("role") != "assistant":
        yield from _message(line, record | {"content": parts})
        return
    for part in parts:
        if string(part["type"]).startswith(("tool-", "dynamic-tool")):
            yield from ui_part_events(line, part)
        else:
            yield from _assistant(line, [part])


def _blocks(content: Any) -> list[Record]:
    listed = content if isinstance(content, list) else [content]
    return dicts_in([bedrock.typed_block({"text": one} if isinstance(one, str) else one) for one in listed])


def _is_text(block: Record) -> bool:
    return block.get("type") in _TEXT_BLOCKS and isinstance(block.get("text"), str)


def _user(line: int, blocks: list[Record]) -> Iterator[Event | Skipped]:
    for block in blocks:
        if not _is_text(block):
            yield from _block(line, block)
    yield from user_texts(line, texts_of(list(filter(_is_text, blocks))))


def _assistant(line: int, blocks: list[Record]) -> Iterator[Event | Skipped]:
    """Tools that the provider runs have their calls and results between the texts of one message."""
    for is_text, run in groupby(blocks, _is_text):
        if is_text:
            yield from _assistant_text(line, text_of(list(run)))
        else:
            for block in run:
                yield from _block(line, block)


def _assistant_text(line: int, text: str) -> Iterator[Event]:
    if is_summary(text):
        yield from compaction(line, text)
        return
    text, has_snapshot = split_snapshot(text)
    if text.strip():
        yield AgentText(line, text)
    if has_snapshot:
        yield Injected(line)


def _listed_calls(line: int, record: Record) -> Iterator[ToolCall]:
    for call in dicts_in(record.get("tool_calls")):
        yield _call(line, call.get("id"), as_dict(call.get("function") or call.get("custom")) or call)
    if legacy := as_dict(record.get("function_call")):
        yield _call(line, legacy.get("name"), legacy)


def _block(line: int, block: Record) -> Iterator[Event | Skipped]:
    """A content block other than text."""
    kind = string(block.get("type"))
    if kind.endswith(("tool_use", "tool_call")):
        yield _call(line, block.get("id"), block)
    elif kind.endswith("tool_result"):
        yield _block_result(line, block)
    elif kind.startswith("tool-"):
        yield from model_part_events(line, block)
    elif kind == "compaction":
        yield from compaction(line, string(block.get("content")))
    elif kind == "document" and as_dict(block.get("source")).get("type") == "text":
        yield Aside(line, string(block["source"].get("data")))
    elif kind in _TEXT_BLOCKS:
        yield Skipped(line, "text blocks with no string in `text`")
    elif not _PASSED_OVER_BLOCKS.fullmatch(kind):
        yield Skipped(line, f"{kind[:40]!r} blocks")


def _block_result(line: int, block: Record) -> ToolResult:
    """A tool that the provider runs reports a fault by the type of its content. `tool_call_id` is LangChain's."""
    content = block.get("content", block.get("output"))
    call_id = string(block.get("tool_use_id")) or string(block.get("tool_call_id"))
    if string((fault := as_dict(content)).get("type")).endswith("_error"):
        return ToolResult(line, call_id, string(fault.get("error_message") or fault.get("error_code")), "error")
    is_error = block.get("is_error") is True or block.get("status") == "error"
    return infer_result(line, call_id, output_text(content), is_error)


def item_events(line: int, item: Record) -> Iterator[Event | Skipped]:
    """The Responses items that are not messages."""
    kind, call_id = string(item.get("type")), string(item.get("call_id")) or string(item.get("id"))
    match kind:
        case "function_call" | "custom_tool_call":
            yield _call(line, call_id, item)
        case "local_shell_call" | "shell_call":
            yield describe_call(line, call_id, "shell", item.get("action"))
        case "apply_patch_call":
            yield describe_call(line, call_id, "apply_patch", {"operation": item.get("operation")})
        case "shell_call_output" if isinstance(item.get("output"), list):
            yield _shell_result(line, call_id, dicts_in(item["output"]))
        case _ if kind.endswith("_call_output"):
            yield infer_result(line, call_id, output_text(item.get("output")), item.get("status") == "failed")
        case "mcp_approval_request":
            yield _call(line, call_id, item)
            yield ToolResult(line, call_id, "", "awaiting")
        case "mcp_approval_response":
            outcome: Outcome = "running" if item.get("approve") else "rejected"
            yield ToolResult(line, string(item.get("approval_request_id")), string(item.get("reason")), outcome)
        case "mcp_call":
            if not (approved := string(item.get("approval_request_id"))):
                yield _call(line, call_id, item)
            error = output_text(item.get("error"))
            failed = bool(error) or item.get("status") == "failed"
            yield infer_result(line, approved or call_id, error or output_text(item.get("output")), failed)
        case "compaction" | "compaction_summary":
            # OpenAI's own are encrypted. These fields are those of our integrations.
            kept, read = integer(item.get("kept_turns")) or 0, integer(item.get("read_turns"))
            yield from compaction(line, string(item.get("summary")), kept, read)
        case _ if not _is_item(item):
            yield Skipped(line, f"{kind[:40]!r} items")


def _call(line: int, call_id: Any, holder: Record) -> ToolCall:
    given = next((holder[key] for key in ("arguments", "input", "args") if key in holder), None)
    arguments = parse_dict(given) or ({"input": given} if string(given).strip("{} \n") else {})
    return describe_call(line, call_id, holder.get("name"), arguments)


def _shell_result(line: int, call_id: str, runs: list[Record]) -> ToolResult:
    text = "\n".join(filter(None, (string(run.get(key)) for run in runs for key in ("stdout", "stderr"))))
    endings = [as_dict(run.get("outcome")) for run in runs]
    if any(ending.get("type") == "timeout" for ending in endings):
        return ToolResult(line, call_id, text, "interrupted")
    code = next(filter(None, (integer(ending.get("exit_code")) for ending in endings)), 0)
    return ToolResult(line, call_id, text, "error" if code else "ok", code)
