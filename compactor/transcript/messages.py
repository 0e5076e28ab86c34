"""Message lists: OpenAI chat, OpenAI Responses, Anthropic and the Vercel AI SDK.

One reader with no state takes them all, so a list read in steps gives what it gives when read whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from compactor.core.events import AgentText, Aside, Event, Injected, Outcome, ToolCall, ToolResult
from compactor.core.marker import OPENING, cut_snapshots, split_snapshot
from compactor.transcript.fields import as_dict, blocks_of, dicts_in, integer, parse_dict, string, text_of, texts_of
from compactor.transcript.protocol import InvalidMessage, Record
from compactor.transcript.results import infer_result, output_text
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import compaction, is_summary, user_words
from compactor.transcript.vercel import model_part_events, ui_part_events

_ROLES = ("user", "assistant", "system", "developer", "tool", "function")
_ITEM_ENDINGS = ("_call", "_output", "_request", "_response", "_tools", "_reference", "_trigger")


@dataclass
class Reader:
    checkpoint: str = ""

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("role") in _ROLES or _is_item(record)

    def read(self, line: int, record: Record) -> Iterator[Event]:
        if line == 0:
            return  # the rest of a request, such as its model and system prompt
        if _is_item(record):
            yield from item_events(line, record)
            return
        if parts := [part for part in dicts_in(record.get("parts")) if "type" in part]:  # a Vercel UI message
            if record.get("role") == "assistant":
                yield from _ui_assistant(line, parts)
                return
            record = record | {"content": blocks_of(parts, "text")}
        role, content = _role_and_content(record)
        if role == "user":
            yield from _user(line, content)
        elif role == "assistant":
            yield from _assistant(line, record)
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
    return kind.endswith(_ITEM_ENDINGS) or kind in ("reasoning", "compaction", "compaction_summary", "additional_tools")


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


def _ui_assistant(line: int, parts: list[Record]) -> Iterator[Event]:
    """One such message holds many steps, so the order of its parts matters."""
    for part in parts:
        if part["type"] == "text":
            yield from _assistant(line, {"content": [part]})
        else:
            yield from ui_part_events(line, part)


def _user(line: int, content: Any) -> Iterator[Event]:
    for block in dicts_in(content):
        yield from _block(line, block)
    words = []
    for text in texts_of(content):
        if is_summary(text):
            yield from compaction(line, text)
        else:
            # A caller injects a snapshot as a block of its own, and a template may have put prose in it.
            own, has_snapshot = cut_snapshots(text, may_be_pasted=False) if text.startswith(OPENING) else (text, False)
            words.append(own)
            if has_snapshot:
                yield Injected(line)
    yield from user_words(line, words)


def _assistant(line: int, record: Record) -> Iterator[Event]:
    content = record.get("content")
    if reasoning := blocks_of(content, "reasoning"):  # Vercel's is in a `text` field too
        content = [block for block in content or () if block not in reasoning]
    text = text_of(content)
    if is_summary(text):
        yield from compaction(line, text)
    else:
        text, has_snapshot = split_snapshot(text)
        if text.strip():
            yield AgentText(line, text)
        if has_snapshot:
            yield Injected(line)
    for block in dicts_in(record.get("content")):
        yield from _block(line, block)
    for call in dicts_in(record.get("tool_calls")):
        yield _call(line, call.get("id"), as_dict(call.get("function") or call.get("custom")) or call)
    if legacy := as_dict(record.get("function_call")):
        yield _call(line, legacy.get("name"), legacy)


def _block(line: int, block: Record) -> Iterator[Event]:
    """Anthropic's and Vercel's content blocks, other than text."""
    kind = string(block.get("type"))
    if kind.endswith("tool_use"):
        yield _call(line, block.get("id"), block)
    elif kind.endswith("tool_result"):
        text = output_text(block.get("content"))
        yield infer_result(line, string(block.get("tool_use_id")), text, block.get("is_error") is True)
    elif kind.startswith("tool-"):
        yield from model_part_events(line, block)
    elif kind == "compaction":
        yield from compaction(line, string(block.get("content")))
    elif kind == "document" and as_dict(block.get("source")).get("type") == "text":
        yield Aside(line, string(block["source"].get("data")))


def item_events(line: int, item: Record) -> Iterator[Event]:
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
