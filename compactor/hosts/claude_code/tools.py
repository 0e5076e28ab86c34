"""What Claude Code's tool calls and results mean."""

import re
from collections.abc import Iterator

from compactor.core.events import Event, FileTouch, Outcome, Plan, Setting, Todo, Todos, ToolCall, ToolResult
from compactor.transcript.fields import as_dict, string, text_of, texts_of
from compactor.transcript.protocol import Record
from compactor.transcript.tools import describe_call
from compactor.transcript.user_messages import user_words

_REJECTED = "The user doesn't want to proceed with this tool use"
_REFUSALS = (_REJECTED, "Permission to use ", "Permission for this ")
_FEEDBACK = "the user said:\n"
_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,5})\n?")
_JOB_STARTED = re.compile(r"Command [^\n]{0,120}background[^\n]{0,20}ID: ([\w-]+)")
_TASK_CREATED = re.compile(r"Task #(\w+) created successfully: (.*)")
_JOB_OUTCOMES: dict[str, Outcome] = {
    "completed": "ok",
    "failed": "error",
    "killed": "interrupted",
    "stopped": "interrupted",
}


def tag(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def tool_call(line: int, block: Record, record: Record) -> ToolCall:
    call = describe_call(line, block.get("id"), block.get("name"), block.get("input"), record.get("timestamp"))
    call.cwd = string(record.get("cwd"))
    return call


def tool_result(line: int, block: Record, record: Record) -> Iterator[Event]:
    text, details = text_of(block.get("content")), as_dict(record.get("toolUseResult"))
    result = ToolResult(line, string(block.get("tool_use_id")), text, time=string(record.get("timestamp")))
    if block.get("is_error"):
        _mark_error(result, record)
    elif details.get("interrupted"):
        result.outcome = "interrupted"
    elif job := _started_job(text, details):
        result.outcome, result.job = "running", job
        result.text = "" if _JOB_STARTED.match(text) else text  # the host's notice is not the command's output
    elif text.startswith(("<retrieval_status>", "<status>")):
        result = _job_report(result, tag(text, "output") or tag(text, "stdout") + "\n" + tag(text, "stderr"))
    elif text.startswith("<persisted-output>"):
        result.text = string(details.get("stdout")) or text
    elif text.endswith("completed with no output)"):
        result.text = ""
    yield result
    if (result.outcome == "rejected" or "questions" in details) and not record.get("isSidechain"):
        yield from _user_words(result, record, details)
    if result.outcome == "ok":
        yield from _effects(line, text, details)


def notification(line: int, text: str) -> ToolResult:
    """A background job or subagent has ended."""
    report = ToolResult(line, "", text, job=tag(text, "task-id"))
    return _job_report(report, tag(text, "result"))


def _mark_error(result: ToolResult, record: Record) -> None:
    if record.get("toolDenialKind") or result.text.startswith(_REFUSALS):
        result.outcome = "rejected"
    elif "[Request interrupted by user" in result.text[:200]:
        result.outcome = "interrupted"
    else:
        result.outcome = "error"
        if code := _EXIT_CODE.match(result.text):
            result.exit_code, result.text = int(code[1]), result.text[code.end() :]


def _started_job(text: str, details: Record) -> str:
    if details.get("status") == "async_launched":
        return string(details.get("agentId"))
    started = _JOB_STARTED.match(text)
    return string(details.get("backgroundTaskId")) or (started[1] if started else "")


def _job_report(result: ToolResult, output: str) -> ToolResult:
    code = re.search(r"(?:<exit_code>|exit code:? )(-?\d{1,5})", result.text[:2000])
    result.outcome = _JOB_OUTCOMES.get(tag(result.text, "status"), "running")
    result.exit_code, result.text = int(code[1]) if code else None, output
    if result.exit_code and result.outcome == "ok":
        result.outcome = "error"
    return result


def _user_words(result: ToolResult, record: Record, details: Record) -> Iterator[Event]:
    uuid = string(record.get("uuid"))
    if result.outcome == "rejected" and _is_host_rejection(result.text, record):
        feedback = string(record.get("userFeedback")) or result.text.partition(_FEEDBACK)[2]
        yield from user_words(result.line, feedback.partition("\n\nNote: The user's")[0], "feedback", id=uuid)
    if "questions" in details:
        for question, answer in as_dict(details.get("answers")).items():
            note = as_dict(as_dict(details.get("annotations")).get(question)).get("notes")
            yield from user_words(result.line, texts_of(answer) + texts_of(note), "answer", question, uuid)


def _is_host_rejection(text: str, record: Record) -> bool:
    """Any tool can print the host's sentence as its error. The host marks its own rejections."""
    if "toolDenialKind" in record:
        return bool(record.get("toolDenialKind") == "user-rejected")
    return text.startswith(_REJECTED) and not isinstance(record.get("toolUseResult"), list | dict)


def _effects(line: int, text: str, details: Record) -> list[Event]:
    if created := _TASK_CREATED.match(text):
        return [Todos(line, [Todo(created[1], created[2], "pending")], whole_list=False)]
    if details.get("type") == "create" and (path := string(details.get("filePath"))):
        return [FileTouch(line, path, "created")]
    if text.startswith("User has approved") and (plan := string(details.get("plan"))):
        return [
            Plan(line, plan),
            Setting(line, "mode", ""),
            Setting(line, "plan file", string(details.get("filePath"))),
        ]
    if worktree := string(details.get("worktreePath")):
        return [Setting(line, "worktree", "" if "action" in details else worktree)]
    return []
