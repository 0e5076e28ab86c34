"""The fields of a record that the reader uses. Half of a transcript is others, such as a copy of each edited file.

Where it matters that a field is there at all, even as null, its default is UNSET.
"""

from functools import cache
from typing import Any, TypedDict

from msgspec import UNSET, Struct, field
from msgspec.structs import fields

from compactor.transcript.fields import table
from compactor.transcript.protocol import Record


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

    action: Any = UNSET
    agent_id: Any = None
    annotations: Any = None
    answers: Any = None
    background_task_id: Any = None
    file_path: Any = None
    interrupted: Any = None
    plan: Any = None
    questions: Any = UNSET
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
    permission_mode: Any = UNSET
    is_sidechain: Any = False
    agent_id: Any = UNSET
    origin: Any = None
    forked_from: Any = None

    message: Message = field(default_factory=Message)
    is_meta: Any = False  # a flag counts in any type, or the host's text could pass for the user's
    is_compact_summary: Any = False
    is_api_error_message: Any = False
    tool_use_result: Details | list[Any] | str | None = None
    tool_denial_kind: Any = UNSET
    user_feedback: str = ""

    # Of records that are no messages.
    attachment: Any = None
    data: Progress | None = None
    operation: str = ""
    content: Any = None


_NO_DETAILS = Details()


def details_of(entry: Entry) -> Details:
    return entry.tool_use_result if isinstance(entry.tool_use_result, Details) else _NO_DETAILS


def entry_of(record: Record, is_inner: bool = False) -> Entry:
    """Of a record that was parsed whole. A field whose type has changed is left out, and costs no other."""
    entry: Entry = _fitted(record, Entry)
    entry.message = _fitted(table(entry.message), Message)
    if isinstance(entry.tool_use_result, dict):
        entry.tool_use_result = _fitted(entry.tool_use_result, Details)
    inner = table(entry.data).get("message")
    entry.data = Progress(entry_of(inner, is_inner=True)) if isinstance(inner, dict) and not is_inner else None
    return entry


def _fitted(record: Record, shape: type[Struct]) -> Any:
    found = ((name, record[key], wanted) for name, key, wanted in _fields_of(shape) if key in record)
    return shape(**{name: value for name, value, wanted in found if isinstance(value, wanted)})


@cache
def _fields_of(shape: type[Struct]) -> list[tuple[str, str, type]]:
    return [(part.name, part.encode_name, str if part.type in (str, str | None) else object) for part in fields(shape)]
