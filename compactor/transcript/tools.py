"""What a tool call does. `data/tools.toml` lists the tool names and arguments that agents have in common."""

import re
import shlex
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, Literal

from compactor.core.events import Event, FileTouch, Setting, Todo, Todos, TodoStatus, ToolCall, ToolResult
from compactor.core.tables import load_table
from compactor.text.definitions import defined_names
from compactor.transcript.fields import as_dict, dicts_in, string
from compactor.transcript.patches import patch_touches
from compactor.transcript.protocol import Record


def describe_call(line: int, id: Any, name: Any, arguments: Any, time: Any = "") -> ToolCall:
    """A call with its command and effects filled in. The values are a record's own, so they may have any type."""
    call = ToolCall(line, string(id), string(name), as_dict(arguments), time=string(time))
    if describe := _describers().get(_plain_name(call.name)):
        describe(call)
    return call


def edited_paths(call: ToolCall) -> list[str]:
    return [effect.path for effect in call.effects if isinstance(effect, FileTouch) and effect.how != "read"]


def is_work(event: Event) -> bool:
    """Whether a subagent's event concerns its parent: commands and edits do, while reads, todos and words do not."""
    if isinstance(event, ToolCall):
        return len(edited_paths(event)) == len(event.effects)
    return isinstance(event, (ToolResult, FileTouch))


def todo_status(value: Any) -> TodoStatus:
    status: TodoStatus = load_table("tools")["todo_statuses"].get(string(value), "pending")
    return status


def _script_of(command: Any) -> str:
    """The shell text of a command that is a string or an argument list, such as `bash -lc SCRIPT`."""
    if not isinstance(command, list):
        return string(command)
    words = [string(word) for word in command]
    if len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command", "/c") and _is_shell(words[0]):
        return words[-1]
    return shlex.join(words)


def _is_shell(program: str) -> bool:
    return program.lower().removesuffix(".exe").endswith(("sh", "shell", "cmd"))


def _argument(arguments: Record, meaning: str) -> str:
    """The first of the arguments that the table lists under this meaning."""
    for key in load_table("tools")["arguments"][meaning]:
        if key in arguments and isinstance(arguments[key], (str, int)):
            return str(arguments[key])
    return ""


def _shell(call: ToolCall) -> None:
    arguments = call.arguments
    call.cwd = _argument(arguments, "folder")
    call.command = _script_of(arguments.get("command") or arguments.get("cmd"))
    if isinstance(commands := arguments.get("commands"), list):
        call.command = "\n".join(map(_script_of, commands))
    if "*** Begin Patch" in call.command and re.search("apply_?patch", call.command.partition("*** Begin Patch")[0]):
        patch, call.command = call.command, ""
        call.effects += patch_touches(call.line, patch)


def _copy_argument(meaning: str, field: str, call: ToolCall) -> None:
    setattr(call, field, _argument(call.arguments, meaning))


def _touch(how: Literal["read", "created", "modified", "deleted"], call: ToolCall) -> None:
    if path := _argument(call.arguments, "path"):
        touch = FileTouch(call.line, path, how)
        if how in ("created", "modified"):
            edits = dicts_in(call.arguments.get("edits")) or [call.arguments]
            touch.names = defined_names("\n".join(_argument(edit, "new_code") for edit in edits))
        call.effects.append(touch)


def _move(call: ToolCall) -> None:
    old = _argument(call.arguments, "old_path")
    if old and (new := _argument(call.arguments, "new_path")):
        call.effects.append(FileTouch(call.line, new, "renamed", old))


def _editor(call: ToolCall) -> None:
    """One tool that views, creates and edits."""
    kind = {"view": "read", "create": "create"}.get(string(call.arguments.get("command")), "edit")
    _KINDS[kind](call)


def _patch(call: ToolCall) -> None:
    if operation := as_dict(call.arguments.get("operation")):
        action = {"create_file": "Add", "delete_file": "Delete"}.get(string(operation.get("type")), "Update")
        patch = f"*** {action} File: {string(operation.get('path'))}\n{string(operation.get('diff'))}"
    else:
        patch = _argument(call.arguments, "patch")
    call.effects += patch_touches(call.line, patch)


def _todo_list(call: ToolCall) -> None:
    listed = call.arguments.get("todos", call.arguments.get("plan"))
    if not isinstance(listed, list):
        return
    todos = [Todo("", _argument(item, "todo_text"), todo_status(item.get("status"))) for item in dicts_in(listed)]
    call.effects.append(Todos(call.line, todos, whole_list=True))


def _todo_update(call: ToolCall) -> None:
    arguments = call.arguments
    if "status" in arguments:
        todo = Todo(
            _argument(arguments, "todo_id"), _argument(arguments, "todo_subject"), todo_status(arguments["status"])
        )
        call.effects.append(Todos(call.line, [todo], whole_list=False))


def _skill(call: ToolCall) -> None:
    if name := _argument(call.arguments, "skill"):
        call.effects.append(Setting(call.line, "skill", name))


_KINDS: dict[str, Callable[[ToolCall], None]] = {
    "shell": _shell,
    "poll": partial(_copy_argument, "job", "polls"),
    "stop": partial(_copy_argument, "job", "stops"),
    "read": partial(_touch, "read"),
    "edit": partial(_touch, "modified"),
    "create": partial(_touch, "created"),
    "delete": partial(_touch, "deleted"),
    "move": _move,
    "editor": _editor,
    "patch": _patch,
    "todo_list": _todo_list,
    "todo_update": _todo_update,
    "delegate": partial(_copy_argument, "subagent", "delegates"),
    "skill": _skill,
}


@cache
def _describers() -> dict[str, Callable[[ToolCall], None]]:
    return {_plain_name(name): _KINDS[kind] for kind, names in load_table("tools")["names"].items() for name in names}


@lru_cache(maxsize=256)
def _plain_name(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
