"""How a tool call ended, where only the text of its result says so."""

import re

from compactor.core.events import ToolResult
from compactor.transcript.fields import integer, json_table, string, table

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
_EDGE = 300


def judged(line: int, call_id: str, text: str, is_error: bool = False) -> ToolResult:
    """A result whose outcome and exit code are told from the usual wordings."""
    result = ToolResult(line, call_id, text)
    data = json_table(text)
    codes = (integer(holder.get(key)) for holder in (data, table(data.get("metadata"))) for key in _CODE_KEYS)
    result.exit_code = next((code for code in codes if code is not None), None)
    if result.exit_code is not None:
        result.text = "\n".join(filter(None, (string(data.get(key)) for key in ("output", "stdout", "stderr"))))
        result.text = result.text if data.keys() & {"output", "stdout", "stderr"} else text
    elif status := _STATUS.search(text, max(0, len(text) - _EDGE)) or _STATUS.search(text, 0, _EDGE):
        result.exit_code = int(status[1])
        result.text = (text[: status.start()] + text[status.end() + 1 :]).strip("\n")
    says_error = data.get("error") or data.get("isError") is True or data.get("success") is False or _ERROR.match(text)
    if is_error or (says_error if result.exit_code is None else result.exit_code):
        result.outcome = "error"
    return result
