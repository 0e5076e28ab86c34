"""What a tool call does, for the tool names and arguments that agents have in common."""

from collections.abc import Callable
from typing import Any

from compactor.events import FileTouch, Setting, Todo, Todos, TodoStatus, ToolCall
from compactor.names import defined_names
from compactor.reading.fields import string, tables
from compactor.reading.protocol import Record

_PATH = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "filename")
_NEW_CODE = ("new_string", "newString", "new_str", "newText", "content", "file_text", "new_source")
_JOB = ("task_id", "bash_id", "shell_id", "shellId", "session_id")
_STATUSES: dict[str, TodoStatus] = {
    "pending": "pending",
    "in_progress": "in_progress",
    "blocked": "blocked",
    "completed": "done",
    "done": "done",
    "cancelled": "cancelled",
    "deleted": "cancelled",
}


def describe_call(line: int, id: str, name: str, arguments: Record) -> ToolCall:
    call = ToolCall(line, id, name, arguments)
    if describe := _TOOLS.get(name.lower().replace("_", "")):
        describe(call)
    return call


def todo_status(value: Any) -> TodoStatus:
    return _STATUSES.get(string(value), "pending")


def _first(arguments: Record, keys: tuple[str, ...]) -> str:
    return next((str(value) for key in keys if isinstance(value := arguments.get(key), str | int)), "")


def _shell(call: ToolCall) -> None:
    call.command = _first(call.arguments, ("command", "cmd"))


def _poll(call: ToolCall) -> None:
    call.polls = _first(call.arguments, _JOB)


def _stop(call: ToolCall) -> None:
    call.stops = _first(call.arguments, _JOB)


def _read(call: ToolCall) -> None:
    if path := _first(call.arguments, _PATH):
        call.effects.append(FileTouch(call.line, path, "read"))


def _edit(call: ToolCall) -> None:
    if path := _first(call.arguments, _PATH):
        edits = tables(call.arguments.get("edits")) or [call.arguments]
        names = defined_names("\n".join(_first(edit, _NEW_CODE) for edit in edits))
        call.effects.append(FileTouch(call.line, path, "modified", names=names))


def _todo_list(call: ToolCall) -> None:
    items = tables(call.arguments.get("todos") or call.arguments.get("plan"))
    texts = [_first(item, ("content", "step", "description", "title")) for item in items]
    todos = [Todo("", text, todo_status(item.get("status"))) for text, item in zip(texts, items, strict=True)]
    call.effects.append(Todos(call.line, todos, whole_list=True))


def _todo_update(call: ToolCall) -> None:
    arguments = call.arguments
    if "status" in arguments:
        todo = Todo(_first(arguments, ("taskId",)), _first(arguments, ("subject",)), todo_status(arguments["status"]))
        call.effects.append(Todos(call.line, [todo], whole_list=False))


def _delegate(call: ToolCall) -> None:
    call.delegates = _first(call.arguments, ("description", "agent_name", "subagent_type"))


def _skill(call: ToolCall) -> None:
    if name := _first(call.arguments, ("skill", "name", "command")):
        call.effects.append(Setting(call.line, "skill", name))


# Names in lower case, without underscores.
_MEANINGS: dict[Callable[[ToolCall], None], str] = {
    _shell: "bash powershell shell",
    _poll: "bashoutput taskoutput",
    _stop: "killbash killshell taskstop",
    _read: "read",
    _edit: "edit multiedit notebookedit write",
    _todo_list: "todowrite",
    _todo_update: "taskupdate",
    _delegate: "task agent",
    _skill: "skill",
}
_TOOLS = {name: describe for describe, names in _MEANINGS.items() for name in names.split()}
