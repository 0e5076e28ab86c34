"""What Qwen Code's tool results mean."""

import re
from collections.abc import Iterator

from compactor.core.events import Event, FileTouch, Outcome, ToolResult
from compactor.hosts.gemini_cli.tools import ENDINGS
from compactor.transcript.fields import as_dict, dicts_in, integer, string
from compactor.transcript.gemini_text import read_shell_report, response_text
from compactor.transcript.protocol import Record
from compactor.transcript.user_messages import user_words

_BACKGROUND = re.compile(r"Background shell started\.\nid: (\S+)")
_CREATED = ("Successfully created", "Created new file")
_JOB_ENDINGS: dict[str, Outcome] = {"completed": "ok", "failed": "error", "cancelled": "interrupted"}


def tool_result(line: int, record: Record, parts: list[Record]) -> Iterator[Event]:
    details = as_dict(record.get("toolCallResult"))
    display = as_dict(details.get("resultDisplay"))
    for part in parts:
        if not (response := as_dict(part.get("functionResponse"))):
            continue
        usual: Outcome = "error" if "error" in as_dict(response.get("response")) else "ok"
        outcome = ENDINGS.get(string(details.get("status")), usual)
        result = ToolResult(line, string(response.get("id")), response_text([part]), outcome)
        result.time = string(record.get("timestamp"))
        if response.get("name") == "run_shell_command":
            _read_shell(result, display)
        yield result
        if outcome == "ok" and result.text.startswith(_CREATED) and (path := string(display.get("filePath"))):
            yield FileTouch(line, path, "created")
    if display.get("type") == "ask_user_question_answers" and not record.get("isSidechain"):
        for answer in dicts_in(display.get("answers")):
            yield from user_words(line, string(answer.get("answer")), "answer", string(answer.get("question")))


def notification(line: int, text: str) -> Iterator[ToolResult]:
    """Background jobs have ended."""
    for report in text.split("<task-notification>")[1:]:
        fields = dict(re.findall(r"<(task-id|status|exit-code)>([\w-]{1,100})<", report))
        if outcome := _JOB_ENDINGS.get(fields.get("status", "")):
            code = int(fields["exit-code"]) if fields.get("exit-code", "").isdecimal() else None
            yield ToolResult(line, "", report, outcome, code, job=fields.get("task-id", ""))


def _read_shell(result: ToolResult, display: Record) -> None:
    """The text may have notices after the exit code, so the fields are better where there are any."""
    if job := _BACKGROUND.match(result.text):
        result.outcome, result.job = "running", job[1]
    elif (code := integer(display.get("exitCode"))) is not None and not display.get("signal"):
        result.text, result.exit_code, result.outcome = string(display.get("output")), code, "error" if code else "ok"
    elif result.outcome == "ok" or "\nExit Code: " in result.text:
        read_shell_report(result)
