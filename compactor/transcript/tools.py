"""What a tool call does, for the tool names and arguments that agents have in common."""

import shlex
from collections.abc import Callable
from typing import Any

from compactor.core.events import Event, FileTouch, Setting, Todo, Todos, TodoStatus, ToolCall, ToolResult
from compactor.text.definitions import defined_names
from compactor.transcript.fields import string, table, tables
from compactor.transcript.patches import patch_touches
from compactor.transcript.protocol import Record

_PATH = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "filename", "target_file")
_NEW_CODE = ("new_string", "newString", "new_str", "newText", "content", "file_text", "new_source", "code_edit")
_JOB = ("task_id", "bash_id", "shell_id", "shellId", "session_id", "sessionId")
_STATUSES: dict[str, TodoStatus] = {
    "pending": "pending",
    "in_progress": "in_progress",
    "in-progress": "in_progress",
    "blocked": "blocked",
    "completed": "done",
    "done": "done",
    "cancelled": "cancelled",
    "canceled": "cancelled",
    "deleted": "cancelled",
}


def describe_call(line: int, id: str, name: str, arguments: Record) -> ToolCall:
    call = ToolCall(line, id, name, arguments)
    if describe := _TOOLS.get(name.lower().replace("_", "").replace("-", "")):
        describe(call)
    return call


def is_work(event: Event) -> bool:
    """What a subagent did, as opposed to what it was told or said."""
    if isinstance(event, ToolCall):
        return all(isinstance(effect, FileTouch) and effect.how != "read" for effect in event.effects)
    return isinstance(event, (ToolResult, FileTouch))


def todo_status(value: Any) -> TodoStatus:
    return _STATUSES.get(string(value), "pending")


def script_of(command: Any) -> str:
    """The shell text of a command that is a string or an argument list, such as `bash -lc SCRIPT`."""
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c") and _is_shell(words[0]):
        return words[-1]
    return shlex.join(words)


def _is_shell(program: str) -> bool:
    return program.lower().removesuffix(".exe").endswith(("sh", "shell", "cmd"))


def _first(arguments: Record, keys: tuple[str, ...]) -> str:
    for key in keys:
        if key in arguments and isinstance(arguments[key], (str, int)):
            return str(arguments[key])
    return ""


def _shell(call: ToolCall) -> None:
    arguments = call.arguments
    call.cwd = _first(arguments, ("workdir", "cwd", "working_directory", "dir_path", "directory"))
    call.command = script_of(arguments.get("command") or arguments.get("cmd"))
    if isinstance(commands := arguments.get("commands"), list):
        call.command = "\n".join(map(script_of, commands))
    if "*** Begin Patch" in call.command and "apply_patch" in call.command.partition("*** Begin Patch")[0]:
        patch, call.command = call.command, ""
        call.effects += patch_touches(call.line, patch)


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


def _create(call: ToolCall) -> None:
    if path := _first(call.arguments, _PATH):
        names = defined_names(_first(call.arguments, _NEW_CODE))
        call.effects.append(FileTouch(call.line, path, "created", names=names))


def _delete(call: ToolCall) -> None:
    if path := _first(call.arguments, _PATH):
        call.effects.append(FileTouch(call.line, path, "deleted"))


def _move(call: ToolCall) -> None:
    old = _first(call.arguments, ("source", "source_path", "old_path"))
    if old and (new := _first(call.arguments, ("destination", "destination_path", "new_path"))):
        call.effects.append(FileTouch(call.line, new, "renamed", old))


def _editor(call: ToolCall) -> None:
    """One tool that views, creates and edits."""
    {"view": _read, "create": _create}.get(string(call.arguments.get("command")), _edit)(call)


def _patch(call: ToolCall) -> None:
    if operation := table(call.arguments.get("operation")):
        action = {"create_file": "Add", "delete_file": "Delete"}.get(string(operation.get("type")), "Update")
        patch = f"*** {action} File: {string(operation.get('path'))}\n{string(operation.get('diff'))}"
    else:
        patch = _first(call.arguments, ("input", "patch", "patchText"))
    call.effects += patch_touches(call.line, patch)


def _todo_list(call: ToolCall) -> None:
    listed = call.arguments.get("todos", call.arguments.get("plan"))
    if not isinstance(listed, list):
        return
    items = tables(listed)
    texts = [_first(item, ("content", "step", "description", "title", "text")) for item in items]
    todos = [Todo("", text, todo_status(item.get("status"))) for text, item in zip(texts, items, strict=True)]
    call.effects.append(Todos(call.line, todos, whole_list=True))


def _todo_update(call: ToolCall) -> None:
    arguments = call.arguments
    if "status" in arguments:
        todo = Todo(_first(arguments, ("taskId",)), _first(arguments, ("subject",)), todo_status(arguments["status"]))
        call.effects.append(Todos(call.line, [todo], whole_list=False))


def _delegate(call: ToolCall) -> None:
    call.delegates = _first(call.arguments, ("description", "agent_name", "subagent_type", "task_name"))


def _skill(call: ToolCall) -> None:
    if name := _first(call.arguments, ("skill", "name", "command")):
        call.effects.append(Setting(call.line, "skill", name))


# Names in lower case, without underscores or hyphens.
_MEANINGS: dict[Callable[[ToolCall], None], str] = {
    _shell: """bash powershell shell sh terminal exec execcommand shellcommand localshell container.exec execute
        executebash executecommand executeshell runbash runcommand runshell runshellcommand runterminalcmd
        runinterminal""",
    _poll: "bashoutput taskoutput writestdin readbash writebash readpowershell writepowershell",
    _stop: "killbash killshell taskstop stopbash stoppowershell",
    _read: "read readfile readtextfile view viewfile",
    _edit: """edit multiedit notebookedit write editfile writefile writetofile replace strreplace searchreplace
        replaceinfile""",
    _create: "create createfile",
    _delete: "deletefile removefile filedelete",
    _move: "movefile renamefile",
    _editor: "strreplaceeditor strreplacebasededittool texteditor",
    _patch: "applypatch patch",
    _todo_list: "todowrite writetodos updateplan updatetodos",
    _todo_update: "taskupdate",
    _delegate: "task agent subagent invokeagent spawnagent",
    _skill: "skill activateskill",
}
_TOOLS = {name: describe for describe, names in _MEANINGS.items() for name in names.split()}
