"""When the agent acted on the work tree, so that its own changes are not taken for drift."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from compactor.core.bounded import keep_latest
from compactor.core.events import Event, FileTouch, Restart, Setting, ToolCall, ToolResult

SLACK = 1.0  # seconds between a tool's clock and the file system's
_MOST = 2000
_SWITCHES = (
    r"\b(?:git|gh|gt)\b[^\n;&|]{0,200} "
    r"(?:checkout(?! \.|[^\n;&|]{0,200} -- )|switch|rebase|bisect|branch -[mM])\b"
)


@dataclass(slots=True)
class Touch:
    """The agent's last read or edit of a file."""

    line: int
    time: float | None
    names: list[str]  # those that its last edit defined


class Activity:
    def __init__(self) -> None:
        self._start_over()

    def _start_over(self) -> None:
        self.line = 0
        self.cwd = ""
        self.branch = Setting(0, "branch", "")
        self.switch_line = 0  # of the last command that may have changed the branch
        self._waiting: dict[str, ToolCall] = {}
        self._spans: deque[tuple[int, str, str]] = deque(maxlen=_MOST)  # line, start and end of a call that can write
        self._touches: dict[str, tuple[int, str, list[str]]] = {}
        self._edits: dict[str, FileTouch] = {}

    def watch(self, events: Iterable[Event]) -> Iterator[Event]:
        for event in events:
            if event.line > self.line:
                self.line = event.line
            match event:
                case ToolCall():
                    self._waiting[event.id] = event
                    keep_latest(self._waiting, 64)
                case ToolResult() if call := self._waiting.pop(event.call_id, None):
                    self._finish(call, event)
                case FileTouch():
                    self._touch(event, "")
                case Setting(name="branch"):
                    self.branch = event
                case Setting(name="cwd"):
                    self.cwd = event.value
                case Restart():
                    self._start_over()
            yield event

    def _finish(self, call: ToolCall, result: ToolResult) -> None:
        touches = [effect for effect in call.effects if isinstance(effect, FileTouch)]
        edits = any(touch.how != "read" for touch in touches)
        if result.outcome != "rejected" and (
            edits or call.command or call.delegates or call.polls or "mcp" in call.name
        ):
            self._spans.append((result.line, call.time, result.time))
            if call.command and re.search(_SWITCHES, call.command[:2000]):
                self.switch_line = result.line
        if result.outcome == "ok":
            for touch in touches:
                self._touch(touch, result.time or call.time)

    def _touch(self, touch: FileTouch, time: str) -> None:
        path = posixpath.normpath(touch.path.replace("\\", "/"))
        _, _, names = self._touches.pop(path, (0, "", []))
        self._touches[path] = (touch.line, time, names if touch.how == "read" else touch.names)
        keep_latest(self._touches, _MOST)
        if touch.how != "read":
            self._edits.pop(touch.renamed_from, None)
            self._edits.pop(path, None)
            self._edits[path] = touch
            keep_latest(self._edits, _MOST)

    def edits(self, root: str) -> dict[str, FileTouch]:
        """The last edit of each file that was not deleted, oldest first, by its path within the project."""
        start = root.replace("\\", "/") + "/"
        edits = {posixpath.join(self.cwd, path): edit for path, edit in self._edits.items() if edit.how != "deleted"}
        return {path.removeprefix(start): edit for path, edit in edits.items() if path.startswith(start)}

    def last_touch(self, path: str, root: str) -> Touch | None:
        """`path` is relative to the project, which the session may have known under another root."""
        spellings = (posixpath.join(folder.replace("\\", "/"), path) for folder in (root, self.cwd, ""))
        found = [self._touches[spelling] for spelling in spellings if spelling in self._touches]
        if not found:
            return None
        line, time, names = max(found)
        return Touch(line, seconds(time), names)

    def was_working(self, moment: float, after_line: int = 0) -> bool:
        """Whether a call that can write files was running then: a formatter or a generator names no file."""
        for line, start, end in reversed(self._spans):
            if line <= after_line:
                break
            began, ended = seconds(start), seconds(end)
            if began and ended and began - SLACK <= moment <= ended + SLACK:
                return True
        return False


@lru_cache(maxsize=2 * _MOST)
def seconds(time: str) -> float | None:
    try:
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
