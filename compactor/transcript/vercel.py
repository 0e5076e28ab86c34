"""The tool parts of the Vercel AI SDK's model messages and UI messages. Older field names are read too."""

from collections.abc import Iterator
from typing import Any

from compactor.core.events import Event, ToolResult
from compactor.transcript.fields import as_dict, parse_dict, string
from compactor.transcript.protocol import Record
from compactor.transcript.results import infer_result, output_text
from compactor.transcript.tools import describe_call


def model_part_events(line: int, part: Record) -> Iterator[Event]:
    """An answer to a request for approval names no call, so the call waits until its result."""
    call_id, output = string(part.get("toolCallId")), as_dict(part.get("output"))
    kind = string(output.get("type"))
    match part.get("type"):
        case "tool-call":
            yield describe_call(line, call_id, part.get("toolName"), _arguments(part))
        case "tool-approval-request":
            yield ToolResult(line, call_id, "", "awaiting")
        case "tool-result" if kind == "execution-denied":
            yield ToolResult(line, call_id, string(output.get("reason")), "rejected")
        case "tool-result":
            value = output["value"] if kind and "value" in output else part.get("output", part.get("result"))
            is_error = kind.startswith("error-") or part.get("isError") is True
            yield infer_result(line, call_id, output_text(value), is_error)


def ui_part_events(line: int, part: Record) -> Iterator[Event]:
    """One part holds a call and, by its state, how far that has come."""
    kind = string(part.get("type"))
    part = as_dict(part.get("toolInvocation")) or part
    call_id, state, approval = string(part.get("toolCallId")), part.get("state"), as_dict(part.get("approval"))
    if not kind.startswith(("tool-", "dynamic-tool")) or state in ("input-streaming", "partial-call"):
        return
    yield describe_call(line, call_id, part.get("toolName") or kind.removeprefix("tool-"), _arguments(part))
    if state == "output-denied" or approval.get("approved") is False:
        yield ToolResult(line, call_id, string(approval.get("reason")), "rejected")
    elif state == "approval-requested":
        yield ToolResult(line, call_id, "", "awaiting")
    elif state == "output-error":
        yield infer_result(line, call_id, string(part.get("errorText")), is_error=True)
    elif state in ("output-available", "result") and not part.get("preliminary"):
        yield infer_result(line, call_id, output_text(part.get("output", part.get("result"))))


def _arguments(part: Record) -> dict[str, Any]:
    return parse_dict(part.get("input", part.get("args")))
