"""GitHub Copilot CLI's `events.jsonl`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from compactor.core.events import AgentText, Aside, Brief, Event, FileTouch, Injected, Setting, ToolResult
from compactor.core.marker import split_snapshot
from compactor.hosts.copilot_cli.todos import TodoTable
from compactor.transcript.fields import as_dict, dicts_in, integer, parse_dict, string
from compactor.transcript.protocol import Output, Record, Rewind
from compactor.transcript.reader_state import PendingText, Settings, remember
from compactor.transcript.tools import describe_call, is_work
from compactor.transcript.user_messages import compaction, user_words

_FAMILIES = ("session.", "user.", "assistant.", "tool.", "hook.")
_EXITED = re.compile(r"<(?:shellId: \S+ completed|exited|command with id: \S+ exited) with exit code (-?\d{1,10})>")
_RUNNING = re.compile(r"<command (?:with|started in [\w ]{1,30} with) (?:shellId|id): ([\w-]+)(?:>| is still running)")
_HOOK_CONTEXT = re.compile(r'\n\nTool "[^"\n]{1,100}" (?:succeeded|failed)\. Additional')
_ANSWER = re.compile(r"User (?:selected|responded): ")
_EDIT = "edit"  # a call whose arguments already name its files
_USERS_OWN = "user"  # a call that the user made, not the agent
_EDIT_KINDS: dict[str, Literal["created", "deleted"]] = {"create": "created", "delete": "deleted"}
_FEEDBACK = re.compile(r"The user rejected this tool call\. User feedback: ")


@dataclass
class Reader:
    checkpoint: str = ""
    was_injected: bool = False  # since the latest compaction began
    is_autopilot: bool = False  # then the host answers the agent's questions itself, as if it were the user
    prompt_lines: dict[str, int] = field(default_factory=dict)
    special_calls: dict[str, str] = field(default_factory=dict)  # by call id: _EDIT or _USERS_OWN
    questions: PendingText = field(default_factory=PendingText)
    settings: Settings = field(default_factory=Settings)
    todos: TodoTable = field(default_factory=TodoTable)

    @staticmethod
    def recognises(record: Record) -> bool:
        return string(record.get("type")).startswith(_FAMILIES) and isinstance(record.get("data"), dict)

    def read(self, line: int, record: Record) -> Iterator[Output]:
        kind, data, event_id = string(record.get("type")), as_dict(record.get("data")), string(record.get("id"))
        is_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        outputs: Iterable[Output] = ()
        if kind.startswith("tool."):
            events = self._tool(line, kind, data, string(record.get("timestamp")))
            outputs = (event for event in events if not is_subagent or is_work(event))
        elif not is_subagent:
            outputs = self._conversation(line, kind, data, event_id)
        for output in outputs:
            self.was_injected |= isinstance(output, Injected)
            yield output
        if kind in ("user.message", "assistant.message", "tool.execution_complete"):
            self.checkpoint = event_id

    def _conversation(self, line: int, kind: str, data: Record, event_id: str) -> Iterator[Output]:
        if mode := data.get("newMode") or data.get("agentMode"):
            self.is_autopilot = mode == "autopilot"
        match kind:
            case "user.message":
                is_first = not self.prompt_lines
                remember(self.prompt_lines, event_id, line, 1000)
                yield from self.settings.change(line, "mode", data.get("agentMode"))
                yield from _user(line, data, event_id, is_first)
            case "assistant.message" if text := string(data.get("content")):
                yield AgentText(line, text)
            case "session.task_complete" if text := string(data.get("summary")):  # how an autopilot run answers
                yield AgentText(line, text)
            case "session.start" | "session.resume" | "session.context_changed":
                context = as_dict(data.get("context")) or data
                yield from self.settings.change(line, "cwd", context.get("cwd"))
                yield from self.settings.change(line, "branch", context.get("branch"))
            case "session.mode_changed":
                yield from self.settings.change(line, "mode", data.get("newMode"))
            case "skill.invoked" if name := string(data.get("name")):
                yield Setting(line, "skill", name)
            case "session.compaction_start":
                self.was_injected = False
            case "session.compaction_complete" if data.get("success") and data.get("outcome") != "cancelled":
                yield from compaction(line, string(data.get("summaryContent")))
                if self.was_injected:  # compaction runs in the background, and keeps what was added meanwhile
                    yield Injected(line)
            case "session.snapshot_rewind" if start := self.prompt_lines.get(string(data.get("upToEventId"))):
                yield Rewind(line, start - 1)

    def _tool(self, line: int, kind: str, data: Record, time: str) -> Iterator[Event]:
        call_id = string(data.get("toolCallId"))
        if kind == "tool.user_requested":
            remember(self.special_calls, call_id, _USERS_OWN)
        elif kind == "tool.execution_start" and self.special_calls.get(call_id) != _USERS_OWN:
            given = data.get("arguments")
            call = describe_call(line, call_id, data.get("toolName"), parse_dict(given) or _bare(given), time)
            if call.name == "ask_user" and not self.is_autopilot:
                self.questions.put(call_id, string(call.arguments.get("question") or call.arguments.get("message")))
            elif call.name == "sql":
                call.effects += self.todos.run(line, string(call.arguments.get("query")))
            elif call.effects:
                remember(self.special_calls, call_id, _EDIT)
            yield call
        elif kind == "tool.execution_complete":
            question = self.questions.take(call_id) if call_id in self.questions else None
            yield from _completion(line, data, self.special_calls.pop(call_id, ""), question, time)


def _bare(argument: object) -> Record:
    return {"input": argument} if isinstance(argument, str) else {}


def _user(line: int, data: Record, event_id: str, is_first: bool) -> Iterator[Event]:
    text = string(data.get("content"))
    if is_first and string(data.get("source")).startswith("agent-"):
        yield Brief(line, text)
    elif data.get("source") not in (None, "", "user") or data.get("isAutopilotContinuation"):
        yield Aside(line, text)
    else:
        is_steering = data.get("delivery") in ("steering", "immediate")
        yield from user_words(line, text, "queued" if is_steering else "prompt", id=event_id)
    if split_snapshot(string(data.get("transformedContent")))[1]:
        yield Injected(line)


def _completion(line: int, data: Record, special: str, question: str | None, time: str) -> Iterator[Event]:
    reported = as_dict(data.get("result")).get("content") or as_dict(data.get("error")).get("message")
    text, has_snapshot = split_snapshot(string(reported))
    if added := _HOOK_CONTEXT.search(text):
        text = text[: added.start()]
    result = _result(line, data, text, time)
    yield Aside(line, text) if special == _USERS_OWN else result
    if question is not None and (answer := _ANSWER.match(text)):
        yield from user_words(line, text[answer.end() :], "answer", question)
    elif result.outcome == "rejected" and (feedback := _FEEDBACK.match(text)):
        yield from user_words(line, text[feedback.end() :], "feedback")
    elif not special and result.outcome == "ok":
        yield from _file_edits(line, dicts_in(data.get("fileEdits")))
    if has_snapshot and added:
        yield Injected(line)


def _result(line: int, data: Record, text: str, time: str) -> ToolResult:
    result = ToolResult(line, string(data.get("toolCallId")), text, time=time)
    output, _, last = text.rstrip().rpartition("\n")
    result.exit_code = integer(as_dict(data.get("shellExecution")).get("exitCode"))
    if exited := _EXITED.fullmatch(last):
        result.text, result.exit_code = output, int(exited[1])
    if as_dict(data.get("error")).get("code") in ("rejected", "denied"):
        result.outcome = "rejected"
    elif result.exit_code or data.get("success") is False:
        result.outcome = "error"
    elif result.exit_code is None and (running := _RUNNING.match(last)):
        result.text, result.outcome, result.job = output, "running", running[1]
    return result


def _file_edits(line: int, edits: list[Record]) -> Iterator[FileTouch]:
    for edit in edits:
        if path := string(edit.get("path")):
            yield FileTouch(line, path, _EDIT_KINDS.get(string(edit.get("kind")), "modified"))
