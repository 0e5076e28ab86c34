"""What Codex CLI's tool calls and results mean.

A legacy rollout has them as the model saw them. A paginated one has an event for each command, edit and
MCP call, even from inside a script, so there the model's copies of those are passed over.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from msgspec.structs import replace

from compactor.core.events import Aside, Event, FileTouch, Outcome, ToolCall, ToolResult
from compactor.hosts.codex.script import script_calls
from compactor.text.definitions import defined_names
from compactor.transcript.fields import as_dict, dicts_in, integer, parse_dict, string, text_of, texts_of
from compactor.transcript.messages import item_events
from compactor.transcript.patches import added_names
from compactor.transcript.protocol import Record
from compactor.transcript.reader_state import PendingText, remember
from compactor.transcript.results import infer_result
from compactor.transcript.tools import describe_call, edited_paths
from compactor.transcript.user_messages import user_words

_HEADER = re.compile(
    r"(?:Command: (?s:.*?)\n(?=Chunk ID: ))?"
    r"((?:(?:Chunk ID|Wall time|Exit code|Process |Original token count|Total output lines|Script )[^\n]*\n){1,8})"
    r"Output:\n?"
)
_CODE = re.compile(r"(?:Exit code:|Process exited with code) (-?\d{1,10})")
_JOB = re.compile(r"running with (?:session|cell) ID (\w+)")
_OPENINGS: dict[str, Outcome] = {
    "aborted": "interrupted",
    "exec command rejected": "rejected",
    "patch rejected": "rejected",
    "failed ": "error",
    "execution error": "error",
    "exec_command failed": "error",
    "write_stdin failed": "interrupted",
}
_STATUSES: dict[str, Outcome] = {"failed": "error", "declined": "rejected"}
_SCRIPT_ENDINGS: dict[str, Outcome] = {"Script failed": "error", "Script terminated": "interrupted"}


@dataclass
class Tools:
    is_paginated: bool = False
    is_setting_goal: bool = False  # the agent called `create_goal`, so the next goal is not the user's
    scripts: dict[str, list[str]] = field(default_factory=dict)  # the open ones, by call id: each call's `_role`
    cells: dict[str, str] = field(default_factory=dict)  # the call id of each script that runs on, by its cell id
    waits: dict[str, str] = field(default_factory=dict)  # the call id of the script that each `wait` asks after
    running: dict[str, bool] = field(default_factory=dict)  # direct commands that outlasted their call
    succeeded: dict[str, bool] = field(default_factory=dict)  # those whose end was logged before their result
    questions: PendingText = field(default_factory=PendingText)  # the open ones, by call id
    patches: dict[str, bool] = field(default_factory=dict)  # direct calls, whose events say nothing new

    def model_item(self, line: int, item: Record, time: str) -> Iterator[Event]:
        call_id, name = string(item.get("call_id")), string(item.get("name"))
        if string(item.get("type")).endswith("_call_output"):
            self.is_setting_goal = False
            yield from self._output(line, call_id, item.get("output"), time)
        elif name == "exec" and isinstance(source := item.get("input"), str):
            self.is_setting_goal = "create_goal" in source
            calls = [call for call in script_calls(line, source) if self._is_only_copy(call, in_script=True)]
            remember(self.scripts, call_id, [_role(call) for call in calls])
            for index, call in enumerate(calls):
                call.id, call.time = f"{call_id}#{index}", time
                yield call
        else:
            self.is_setting_goal = name == "create_goal"
            for event in item_events(line, item):
                if isinstance(event, ToolCall):
                    yield from self._direct_call(event, string(item.get("namespace")), time)

    def _direct_call(self, call: ToolCall, namespace: str, time: str) -> Iterator[Event]:
        call.time = time
        if namespace.startswith("mcp__"):
            call.name = f"{namespace.rstrip('_')}__{call.name.lstrip('_')}"
        if call.name == "request_user_input":
            asked = dicts_in(call.arguments.get("questions"))
            self.questions.put(call.id, json.dumps({string(q.get("id")): string(q.get("question")) for q in asked}))
        elif call.name == "wait" and (script := self.cells.pop(str(call.arguments.get("cell_id")), "")):
            remember(self.waits, call.id, script)
        elif self._is_only_copy(call, in_script=False):
            if edited_paths(call):
                remember(self.patches, call.id, True)
            yield call

    def _is_only_copy(self, call: ToolCall, in_script: bool) -> bool:
        if edited_paths(call) or call.name.startswith("mcp__"):
            return not (self.is_paginated or in_script)
        return not (self.is_paginated and (call.command or call.polls))

    def _output(self, line: int, call_id: str, output: object, time: str) -> Iterator[Event]:
        if call_id in self.questions:
            asked = parse_dict(self.questions.take(call_id))
            for topic, reply in as_dict(parse_dict(text_of(output)).get("answers")).items():
                words = [text.removeprefix("user_note:") for text in texts_of(as_dict(reply).get("answers"))]
                yield from user_words(line, words, "answer", asked.get(topic, ""))
        elif (script := self.waits.pop(call_id, call_id)) in self.scripts:
            yield from self._script_output(line, script, texts_of(output), time)
        else:
            result = _result(line, text_of(output) or string(as_dict(output).get("content")))
            result.call_id, result.time = call_id, time
            if self.succeeded.pop(call_id, False) and result.outcome == "running":
                result.outcome, result.exit_code, result.job = "ok", 0, ""
            if result.outcome == "running":
                remember(self.running, call_id, True)
            yield result

    def _script_output(self, line: int, script: str, blocks: list[str], time: str) -> Iterator[ToolResult]:
        """A slow script runs on as a cell, and the rest of its output answers a later `wait`."""
        whole = _result(line, "\n".join(blocks))
        runs_on = whole.outcome == "running"
        roles = self.scripts[script] if runs_on else self.scripts.pop(script)
        if runs_on:
            remember(self.cells, whole.job, script)
        for index, result in enumerate(_script_results(whole, roles, blocks)):
            if roles[index] == "command" or not runs_on:
                yield replace(result, call_id=f"{script}#{index}", time=time)

    def finished(self, line: int, event: Record, time: str) -> Iterator[Event]:
        """An event that reports a whole call, unless the model's copy of that call was already read."""
        kind, call_id = event.get("type"), string(event.get("id")) or string(event.get("call_id"))
        result = ToolResult(line, call_id, "", _STATUSES.get(string(event.get("status")), "ok"), time=time)
        if kind == "CommandExecution":
            yield from _command(event, result)
        elif kind == "exec_command_end" and self.running.pop(call_id, False):
            yield _with_ending(event, result)
        elif kind == "exec_command_end" and event.get("exit_code") == 0:
            remember(self.succeeded, call_id, True)
        elif kind in ("FileChange", "patch_apply_end") and call_id not in self.patches:
            yield from _file_change(event, result)
        elif kind == "McpToolCall" or (kind == "mcp_tool_call_end" and call_id.startswith("exec-")):
            yield from _mcp_call(event, result)


def _command(event: Record, result: ToolResult) -> list[Event]:
    folder = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(string(event.get("cwd")).removeprefix("file://")))
    arguments = {"command": event.get("command"), "cwd": folder}
    call = describe_call(result.line, result.call_id, "exec_command", arguments, result.time)
    result = _with_ending(event, result)
    if event.get("source") == "user_shell":
        return [Aside(result.line, f"{call.command}\n{result.text}")]
    return [call, result]


def _with_ending(event: Record, result: ToolResult) -> ToolResult:
    result.text, result.exit_code = string(event.get("aggregated_output")), integer(event.get("exit_code"))
    if result.exit_code in (None, -1) and result.outcome != "rejected":
        result.outcome = "interrupted"
    elif result.exit_code and result.outcome == "ok":
        result.outcome = "error"
    return result


def _file_change(event: Record, result: ToolResult) -> list[Event]:
    call = ToolCall(result.line, result.call_id, "apply_patch", {}, time=result.time)
    call.effects += [
        _touch(result.line, path, as_dict(change)) for path, change in as_dict(event.get("changes")).items()
    ]
    if event.get("success") is False:
        result.outcome = "error"
    return [call, result]


def _mcp_call(event: Record, result: ToolResult) -> list[Event]:
    asked, answer = as_dict(event.get("invocation")) or event, as_dict(event.get("result"))
    name = f"mcp__{string(asked.get('server'))}__{string(asked.get('tool'))}"
    answer = as_dict(answer.get("Ok")) or answer
    result.text = text_of(answer.get("content")) or string(as_dict(event.get("error")).get("message"))
    if answer.get("isError") or "Err" in answer:
        result.outcome = "error"
    return [ToolCall(result.line, result.call_id, name, as_dict(asked.get("arguments")), time=result.time), result]


def _touch(line: int, path: str, change: Record) -> FileTouch:
    if change.get("type") == "add":
        return FileTouch(line, path, "created", names=defined_names(string(change.get("content"))))
    if change.get("type") == "delete":
        return FileTouch(line, path, "deleted")
    names, moved_to = added_names(string(change.get("unified_diff"))), string(change.get("move_path"))
    if moved_to:
        return FileTouch(line, moved_to, "renamed", path, names)
    return FileTouch(line, path, "modified", names=names)


def _result(line: int, text: str) -> ToolResult:
    if header := _HEADER.match(text):
        result = ToolResult(line, "", text[header.end() :])
        if job := _JOB.search(header[1]):
            result.outcome, result.job = "running", job[1]
        elif code := _CODE.search(header[1]):
            result.exit_code = int(code[1])
            result.outcome = "error" if result.exit_code else "ok"
        else:
            result.outcome = _SCRIPT_ENDINGS.get(header[1].partition("\n")[0], "ok")
        return result
    data = parse_dict(text)
    if "chunk_id" in data and data.get("session_id") is not None and data.get("exit_code") is None:
        return ToolResult(line, "", string(data.get("output")), "running", job=str(data["session_id"]))
    opening = text.partition("\n\n")[2] if text.startswith("Total output lines") else text
    outcome = next((outcome for start, outcome in _OPENINGS.items() if opening.startswith(start)), None)
    return ToolResult(line, "", text, outcome) if outcome else infer_result(line, "", text)


def _role(call: ToolCall) -> str:
    """Commands and polls print a result, and other calls do not."""
    if call.command:
        return "command"
    return "poll" if call.polls else ""


def _script_results(whole: ToolResult, roles: list[str], blocks: list[str]) -> Iterator[ToolResult]:
    """One for each call. Only what the script printed is known, so it is shared out where the counts agree."""
    printed = [block for block in blocks[1:] if block != "{}"]
    own = iter(printed if len(printed) == len(roles) - roles.count("") else [])
    for role in roles:
        if role and (block := next(own, None)) is not None and whole.outcome == "ok":
            yield _result(whole.line, block)
        else:
            yield whole
