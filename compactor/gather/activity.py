"""When the agent acted on the work tree, so that its own changes are not taken for drift.

It yields no facts: `worktree/baseline.py` reads it. It runs only where there is a work tree.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import ClassVar

from msgspec import Struct

from compactor.core.bounded import keep_latest
from compactor.core.events import FileTouch, Setting, ToolCall, ToolResult
from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.text.paths import join

CLOCK_SLACK = 1.0  # seconds between a tool's clock and the file system's
_MOST = 2000
_MOST_NAMES = 12
_LONGEST_PATH = 400
_BRANCH_SWITCH = (
    r"\b(?:git|gh|gt)\b[^\n;&|]{0,200} "
    r"(?:checkout(?! \.|[^\n;&|]{0,200} -- )|switch|rebase|bisect|branch -[mM])\b"
)


class Touch(Struct):
    """The agent's last read or edit of a file."""

    line: int
    time: float | None
    names: list[str] = []  # those that its last edit defined
    edit_line: int = 0  # 0 if it was only read, or is no longer at this path


class Activity(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ()
    SEES: ClassVar[tuple[type, ...]] = (ToolCall, ToolUse, FileTouch, Setting)

    line: int = 0  # of the last event that was seen
    cwd: str = ""
    branch: str = ""  # as the host last reported it
    branch_line: int = 0
    switch_line: int = 0  # of the last command that may have changed the branch
    touches: dict[str, Touch] = {}
    busy: list[tuple[int, float, float]] = []  # line, start and end of calls that can write
    last_poll: tuple[str, str] = ("", "")  # its id and time
    last_call: tuple[int, float | None] = (0, None)  # its line and end; its file touches follow it

    def see(self, event: ToolCall | ToolUse | FileTouch | Setting, context: Context) -> None:
        self.cwd = context.session.cwd
        match event:
            case ToolUse(result=ToolResult() as result):
                self._finish(event.call, result)
            case ToolCall() if event.polls:
                self.last_poll = (event.id[:100], event.time[:40])
            case FileTouch():
                self._touch(event, context)
            case Setting(name="branch"):
                self.branch, self.branch_line = context.redact.keep(event.value, _LONGEST_PATH), event.line
        if not isinstance(event, ToolUse):
            self.line = max(self.line, event.line)

    def facts(self, context: Context) -> Iterable[Fact]:
        return ()

    def _finish(self, call: ToolCall, result: ToolResult) -> None:
        self.line = max(self.line, result.line)
        self.last_call = (call.line, seconds(result.time or call.time))
        if result.outcome == "rejected":
            return
        # A background job counts only while it is started or polled, or a running server would hide all drift.
        poll_id, poll_time = self.last_poll
        if result.call_id == call.id and _can_write(call):
            self._note_busy(call.time, result)
            if re.search(_BRANCH_SWITCH, call.command[:2000]):
                self.switch_line = result.line
        elif result.call_id and result.call_id == poll_id:
            self._note_busy(poll_time, result)

    def _note_busy(self, start_time: str, result: ToolResult) -> None:
        start, end = seconds(start_time), seconds(result.time)
        if start and end:
            self.busy.append((result.line, start, end))
            del self.busy[:-_MOST]

    def _touch(self, touch: FileTouch, context: Context) -> None:
        call_line, call_end = self.last_call
        path = _redacted(touch.path, context)
        known = self.touches.pop(path, Touch(0, None))
        known.line, known.time = touch.line, call_end if touch.line == call_line else None
        if touch.how != "read":
            known.names = [context.redact.keep(name, 80) for name in touch.names[:_MOST_NAMES]]
            known.edit_line = 0 if touch.how == "deleted" else touch.line
        if touch.renamed_from and (source := self.touches.get(_redacted(touch.renamed_from, context))):
            source.edit_line = 0
        self.touches[path] = known
        keep_latest(self.touches, _MOST)

    def edits(self, root: str) -> dict[str, Touch]:
        """The edited files that remain, oldest edit first, by their paths within the project."""
        start = join("", root) + "/"
        by_age = sorted(self.touches.items(), key=lambda entry: entry[1].edit_line)
        edits = {join(self.cwd, path): touch for path, touch in by_age if touch.edit_line}
        return {path.removeprefix(start): touch for path, touch in edits.items() if path.startswith(start)}

    def last_touch(self, path: str, root: str) -> Touch | None:
        """`path` is relative to the project, which the session may have known under another root."""
        spellings = (join(folder, path) for folder in (root, self.cwd, ""))
        found = [self.touches[spelling] for spelling in spellings if spelling in self.touches]
        return max(found, key=lambda touch: touch.line, default=None)

    def was_working(self, moment: float, after_line: int = 0) -> bool:
        """Whether a call that can write files was running then: a formatter or a generator names no file."""
        spans = ((start, end) for line, start, end in self.busy if line > after_line)
        return any(start - CLOCK_SLACK <= moment <= end + CLOCK_SLACK for start, end in spans)


def _can_write(call: ToolCall) -> bool:
    edits = any(isinstance(effect, FileTouch) and effect.how != "read" for effect in call.effects)
    return edits or bool(call.command or call.delegates or call.polls) or "mcp" in call.name


def _redacted(path: str, context: Context) -> str:
    return context.redact.keep(join("", path), _LONGEST_PATH)


def seconds(time: str) -> float | None:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
