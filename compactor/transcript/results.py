"""The text of a tool's result, and how the call ended, where only that text says so."""

import json
import re
from typing import Any

from compactor.core.events import ToolResult
from compactor.transcript.fields import as_dict, dicts_in, integer, parse_dict, string, text_of
from compactor.transcript.protocol import Record

# A harness puts the status on a line of its own, before or after the output.
_STATUS = re.compile(
    r"^[\[(<]?(?:error: )?(?:(?:the )?(?:command|process) (?:\w+ )?with )?"
    r"(?:exit(?:ed with)?[ _](?:exit )?(?:code|status)|return[ _]?code|(?<=with )(?:code|status))"
    r"[:=>]? ?(-?\d{1,5})\.?(?:[\])>]|</\w+>)?\r?$",
    re.I | re.M,
)
_ERROR = re.compile(
    r"\s{0,9}(?:Error(?::| executing tool| invoking tool| calling tool)|An error occurred while running the tool"
    r"|<tool_use_error>|apply_patch verification failed)"
)
_CODE_KEYS = ("exit_code", "exitCode", "returncode", "return_code")
_BLOCK_ENDINGS = ("text", "image", "image_url", "input_file", "document", "screenshot")
_EDGE = 300  # characters at each end of the text in which the status is looked for


def infer_result(line: int, call_id: str, text: str, is_error: bool = False) -> ToolResult:
    """A result whose outcome and exit code are inferred from its text."""
    data = parse_dict(text)
    output, code = _json_exit_code(text, data) or _printed_exit_code(text) or (text, None)
    says_error = data.get("error") or data.get("isError") is True or data.get("success") is False or _ERROR.match(text)
    has_failed = is_error or (says_error if code is None else code)
    return ToolResult(line, call_id, output, "error" if has_failed else "ok", code)


def _json_exit_code(text: str, data: Record) -> tuple[str, int] | None:
    """The output and exit code of a command that is reported as JSON."""
    codes = (integer(holder.get(key)) for holder in (data, as_dict(data.get("metadata"))) for key in _CODE_KEYS)
    code = next((code for code in codes if code is not None), None)
    if code is None:
        return None
    outputs = [string(data[key]) for key in ("output", "stdout", "stderr") if key in data]
    return "\n".join(filter(None, outputs)) if outputs else text, code


def _printed_exit_code(text: str) -> tuple[str, int] | None:
    status = _STATUS.search(text, max(0, len(text) - _EDGE)) or _STATUS.search(text, 0, _EDGE)
    if not status:
        return None
    return (text[: status.start()] + text[status.end() + 1 :]).strip("\n"), int(status[1])


def output_text(output: Any) -> str:
    """Tools return text, content blocks, or data of their own."""
    blocks = output if isinstance(output, list) else [output]
    if output is None or isinstance(output, str) or any(map(_is_block, dicts_in(blocks))):
        return text_of(output)
    try:
        return json.dumps(output, ensure_ascii=False, default=str)
    except (ValueError, TypeError, RecursionError):
        return ""


def _is_block(value: Record) -> bool:
    kind = string(value.get("type"))
    return kind.endswith(_BLOCK_ENDINGS) or kind.startswith(("image-", "file-")) or "mediaType" in value
