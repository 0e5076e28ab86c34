"""The fields that the reader uses. Half of a transcript is others, such as a copy of each edited file.

A field that is not named here may never reach the reader.
"""

from typing import Any, TypedDict


class Block(TypedDict, total=False):
    content: Any
    id: Any
    input: Any
    is_error: Any
    name: Any
    text: Any
    tool_use_id: Any
    type: Any


class Message(TypedDict, total=False):
    content: list[Block] | str
    model: Any


class ToolDetails(TypedDict, total=False):
    action: Any
    agentId: Any
    annotations: Any
    answers: Any
    backgroundTaskId: Any
    filePath: Any
    interrupted: Any
    plan: Any
    questions: Any
    status: Any
    stdout: Any
    type: Any
    worktreePath: Any


class Exchange(TypedDict, total=False):
    """What is needed of a message to know a tool's call or its result."""

    cwd: Any
    isSidechain: Any
    message: Message
    timestamp: Any
    toolDenialKind: Any
    toolUseResult: ToolDetails | list[Any] | str | None
    userFeedback: Any
    uuid: Any


class Progress(TypedDict, total=False):
    message: Exchange | str | None


class Fields(Exchange, total=False):
    agentId: Any
    attachment: Any
    content: Any
    data: Progress
    forkedFrom: Any
    gitBranch: Any
    isApiErrorMessage: Any
    isCompactSummary: Any
    isMeta: Any
    logicalParentUuid: Any
    operation: Any
    origin: Any
    parentUuid: Any
    permissionMode: Any
    sessionId: Any
    subtype: Any
    type: Any
    version: Any
