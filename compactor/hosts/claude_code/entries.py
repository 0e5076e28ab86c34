"""The fields of a record that the reader uses. Half of a transcript is others, such as a copy of each edited file."""

from contextlib import suppress
from typing import Any, TypedDict

from msgspec import Struct, convert, field
from msgspec.structs import fields

from compactor.reading.protocol import Record


class Block(TypedDict, total=False):
    content: Any
    id: Any
    input: Any
    is_error: Any
    name: Any
    text: Any
    tool_use_id: Any
    type: Any


class Message(Struct, gc=False):
    content: list[Block] | str = ""  # or anything, from `entry_of`
    model: Any = None


class Details(Struct, rename="camel", gc=False):
    """What the host knows of a tool's result. Every tool has its own, so a name may hold any type."""

    action: Any = None
    agent_id: Any = None
    annotations: Any = None
    answers: Any = None
    background_task_id: Any = None
    file_path: Any = None
    interrupted: Any = None
    plan: Any = None
    questions: Any = None
    status: Any = None
    stdout: Any = None
    type: Any = None
    worktree_path: Any = None


class Progress(Struct, gc=False):
    message: "Entry | str | None" = None


class Entry(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None
    timestamp: str = ""

    # Where it was written, and by whom.
    session_id: str = ""
    version: str = ""
    cwd: str | None = None
    git_branch: str | None = None
    permission_mode: str | None = None
    is_sidechain: Any = False
    agent_id: str | None = None
    origin: Any = None
    forked_from: Any = None

    message: Message = field(default_factory=Message)
    is_meta: Any = False  # a flag counts in any type, or the host's text could pass for the user's
    is_compact_summary: Any = False
    is_api_error_message: Any = False
    tool_use_result: Details | list[Any] | str | None = None
    tool_denial_kind: str | None = None
    user_feedback: str = ""

    # Of records that are no messages.
    attachment: Any = None
    data: Progress | None = None
    operation: str = ""
    content: Any = None


_NO_DETAILS = Details()


def details_of(entry: Entry) -> Details:
    return entry.tool_use_result if isinstance(entry.tool_use_result, Details) else _NO_DETAILS


def entry_of(record: Record) -> Entry:
    """Of a record that was parsed whole. A field whose type has changed is left out, and costs no other."""
    try:
        return convert(record, Entry)
    except (ValueError, RecursionError):
        entry = Entry()
    for part in fields(Entry):
        with suppress(KeyError, ValueError, RecursionError):
            setattr(entry, part.name, convert(record[part.encode_name], part.type))
    if isinstance(message := record.get("message"), dict):
        entry.message = Message(message.get("content", ""), message.get("model"))
    return entry
