"""What happened in a session, in no host's terms. Readers make these; gatherers fold them.

`line` is the record's line in the transcript, or its position in a message list, from 1.
Text is raw here. Whoever retains it redacts it.
"""

from typing import Any, Literal

from msgspec import Struct

Channel = Literal["prompt", "queued", "feedback", "answer", "command", "goal"]
Outcome = Literal["ok", "error", "rejected", "interrupted", "running", "awaiting"]
TodoStatus = Literal["pending", "in_progress", "blocked", "done", "cancelled"]


class UserText(Struct):
    """A human's own words, and the only event that can yield a user-owned fact.

    prompt    starts a turn
    queued    typed while the agent was working
    feedback  given with the rejection or approval of a tool call
    answer    to a question tool; `about` is the question
    command   a slash command's arguments, possibly none; `about` is the command
    goal      set with the host's goal command
    """

    line: int
    text: str
    channel: Channel = "prompt"
    about: str = ""
    id: str = ""


class AgentText(Struct):
    line: int
    text: str


class Brief(Struct):
    """The task that a parent agent gave this subagent."""

    line: int
    text: str


class Aside(Struct):
    """Text that binds nobody: a paste, a notification, a skill's body. It can only be searched."""

    line: int
    text: str


class FileTouch(Struct, tag=True):
    """`names` are those that the edit defines, for drift checks."""

    line: int
    path: str
    how: Literal["read", "created", "modified", "deleted", "renamed"]
    renamed_from: str = ""
    names: list[str] = []


class Todo(Struct):
    """An empty `text` leaves a known item's text as it is."""

    id: str
    text: str
    status: TodoStatus


class Todos(Struct, tag=True):
    line: int
    items: list[Todo]
    whole_list: bool


class Plan(Struct, tag=True):
    """A plan in Markdown that the user approved."""

    line: int
    markdown: str


class Setting(Struct, tag=True):
    """Where and how the agent works. An empty value ends a mode or a worktree."""

    line: int
    name: Literal["cwd", "branch", "worktree", "mode", "plan file", "skill"]
    value: str


Effect = FileTouch | Todos | Plan | Setting


class ToolCall(Struct):
    line: int
    id: str
    name: str
    arguments: dict[str, Any]
    command: str = ""  # the script, if this is a shell tool
    cwd: str = ""  # where the script runs, if the call says so
    polls: str = ""  # the job whose output this call asks for
    stops: str = ""  # the job that this call ends
    delegates: str = ""  # what it asks of a subagent, in a few words
    effects: list[Effect] = []  # these happen only if the call succeeds
    time: str = ""


class ToolResult(Struct):
    """Belongs to the nearest earlier call with `call_id`, or to the call that started `job`.

    `running` says that the work goes on as `job`; `awaiting`, that it waits for a person's approval.
    """

    line: int
    call_id: str
    text: str
    outcome: Outcome = "ok"
    exit_code: int | None = None
    job: str = ""
    time: str = ""


class HookReport(Struct):
    """What the hooks that run when the agent stops complained of. Empty text says that they all passed."""

    line: int
    text: str


class Compaction(Struct):
    """The host replaced the history. `summary` is None where it is encrypted or missing."""

    line: int
    summary: str | None
    kept_turns: int = 0  # how many of the user's newest messages were kept from the summariser
    read_turns: int | None = None  # how many before those it read; None is all that no summariser had


class Injected(Struct):
    """A snapshot of ours reached the model."""

    line: int


class Restart(Struct):
    """Forget every earlier event: turns were undone, and the live ones follow from the start."""

    line: int


Event = (
    UserText | AgentText | Brief | Aside | ToolCall | ToolResult | Effect | HookReport | Compaction | Injected | Restart
)
