"""What Gemini CLI's tool calls and results mean."""

import re
from collections.abc import Iterator

from compactor.core.events import Event, FileTouch, Outcome, Setting, ToolCall, ToolResult
from compactor.transcript.fields import as_dict, dicts_in, parse_dict, string
from compactor.transcript.gemini_text import read_shell_report, response_text
from compactor.transcript.protocol import Record
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import user_words

ENDINGS: dict[str, Outcome] = {"success": "ok", "error": "error", "cancelled": "interrupted"}


def tool_call(line: int, record: Record, time: str) -> ToolCall:
    call = describe_call(line, record.get("id"), record.get("name"), record.get("args"), time)
    if call.name == "enter_plan_mode":
        call.effects.append(Setting(line, "mode", "plan"))
    return call


def tool_result(line: int, record: Record, is_main_agent: bool) -> Iterator[Event]:
    text = response_text(dicts_in(record.get("result")))
    result = ToolResult(line, string(record.get("id")), text, ENDINGS[record["status"]])
    result.time = string(record.get("timestamp"))
    if result.outcome == "interrupted" and re.search("denied|did not allow", text[:200]):
        result.outcome = "rejected"
    elif record.get("name") == "run_shell_command" and result.outcome == "ok":
        read_shell_report(result)
    yield result
    if result.outcome == "ok":
        yield from _effects(line, record, text, is_main_agent)


def _effects(line: int, record: Record, text: str, is_main_agent: bool) -> Iterator[Event]:
    name, arguments = record.get("name"), as_dict(record.get("args"))
    if name == "ask_user" and is_main_agent:
        answers = as_dict(parse_dict(text).get("answers"))
        for index, question in enumerate(dicts_in(arguments.get("questions"))):
            yield from user_words(line, string(answers.get(str(index))), "answer", string(question.get("question")))
    elif name == "exit_plan_mode" and text.startswith("Plan approved"):
        yield Setting(line, "mode", "")
        yield Setting(line, "plan file", string(arguments.get("plan_path") or arguments.get("plan_filename")))
    elif as_dict(record.get("resultDisplay")).get("isNewFile") and (path := string(arguments.get("file_path"))):
        yield FileTouch(line, path, "created")
