"""The fields of a record that the reader uses. The rest, such as a copy of each edited file, are never parsed."""

from typing import Any, TypedDict


class Message(TypedDict, total=False):
    content: Any
    model: Any


class ResultDetails(TypedDict, total=False):
    # Of a command
    stdout: Any
    interrupted: Any
    backgroundTaskId: Any
    # Of a subagent
    agentId: Any
    status: Any
    # Of a question to the user
    questions: Any
    answers: Any
    annotations: Any
    # Of a written file, a plan or a worktree
    type: Any
    filePath: Any
    plan: Any
    worktreePath: Any
    action: Any


class Progress(TypedDict, total=False):
    message: "Entry | str"  # a subagent's own record


class Entry(TypedDict, total=False):
    type: Any
    message: Message
    data: Progress
    # Its place
    uuid: Any
    parentUuid: Any
    timestamp: Any
    sessionId: Any
    version: Any
    cwd: Any
    gitBranch: Any
    permissionMode: Any
    # Whose words it holds
    isSidechain: Any
    agentId: Any
    isMeta: Any
    isApiErrorMessage: Any
    origin: Any
    rowSource: Any
    promptSource: Any
    # How a call ended
    toolUseResult: ResultDetails | list[Any] | str
    toolDenialKind: Any
    userFeedback: Any
    # Compactions and forks
    isCompactSummary: Any
    compactMetadata: Any
    logicalParentUuid: Any
    forkedFrom: Any
    # Bookkeeping
    subtype: Any
    attachment: Any
    operation: Any
    content: Any
    hookErrors: Any
