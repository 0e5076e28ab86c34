"""Joining tool calls to their results, which can come much later, through a poll or a notification."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from compactor.events import Effect, ToolCall, ToolResult, UserText
from compactor.gather.context import Context
from compactor.text import head

_MOST_WAITING = 64
_LONGEST_ARGUMENT = 2000
_LONGEST_COMMAND = 20_000


@dataclass(slots=True)
class Said:
    """The user's last message before a call, which may have allowed it."""

    id: str
    line: int
    text: str


@dataclass(slots=True)
class ToolUse:
    """A call and what is known of its outcome. One call can be seen `running` before it is seen ended."""

    call: ToolCall
    result: ToolResult | None = None
    after: Said | None = None
    step: int = 0  # when the call was made

    @property
    def digest(self) -> str:
        return sha256(self.result.text.encode(errors="replace")).hexdigest()[:12] if self.result else ""


@dataclass
class Calls:
    """The only part of the state that holds raw text, for speed. It is redacted when it is saved."""

    waiting: list[ToolUse] = field(default_factory=list)
    said: Said | None = None

    def hear(self, event: UserText, context: Context) -> None:
        self.said = Said(event.id or f"line-{event.line}", event.line, context.redact.keep(event.text, 200))

    def start(self, call: ToolCall, context: Context) -> None:
        call = replace(call, arguments=_bounded(call.arguments), command=head(call.command, _LONGEST_COMMAND))
        self.waiting.append(ToolUse(call, None, self.said, context.session.step))
        del self.waiting[:-_MOST_WAITING]

    def finish(self, result: ToolResult) -> Iterator[ToolUse | Effect]:
        use = self._take_call(result.call_id) if result.call_id else self._take_job(result.job)
        if use and use.call.stops and result.outcome == "ok":
            result = replace(result, outcome="interrupted")
            use = self._take_job(use.call.stops) or use
        elif use and use.call.polls:
            result = replace(result, job=use.call.polls)
            use = self._take_job(use.call.polls) or use
        if use is None:
            return
        if result.outcome in ("running", "awaiting"):
            self.waiting.append(replace(use, result=replace(result, text="")))
        yield replace(use, result=result)
        if result.outcome == "ok":
            yield from use.call.effects

    def _take_call(self, call_id: str) -> ToolUse | None:
        for index in reversed(range(len(self.waiting))):
            if self.waiting[index].call.id == call_id:
                return self.waiting.pop(index)
        return None

    def _take_job(self, job: str) -> ToolUse | None:
        for index, use in enumerate(self.waiting):
            if use.result and use.result.job == job:
                return self.waiting.pop(index)
        return None


def _bounded(value: Any, depth: int = 6) -> Any:
    if isinstance(value, str):
        return head(value, _LONGEST_ARGUMENT)
    if isinstance(value, dict):
        return {key: _bounded(item, depth - 1) for key, item in value.items()} if depth else {}
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value[:50]] if depth else []
    return value
