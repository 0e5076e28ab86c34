"""Joining tool calls to their results, which can come much later, through a poll or a notification."""

from functools import cached_property
from hashlib import sha256
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from compactor.core.events import AgentText, ToolCall, ToolResult, UserText
from compactor.gather.approval import question_in, withholds_approval
from compactor.gather.context import Context
from compactor.gather.records import UserMessage
from compactor.shell.edits import touches_of
from compactor.shell.script import parse
from compactor.shell.steps import Step, steps_of
from compactor.shell.wrappers import operands
from compactor.text.pastes import typed_text
from compactor.text.paths import join
from compactor.text.strings import head

_MOST_WAITING = 64
_LONGEST_ARGUMENT = 2000
_LONGEST_COMMAND = 100_000
_LONGEST_OUTPUT_SO_FAR = 16_000


class ToolUse(Struct, dict=True, omit_defaults=True):
    """A call and what is known of its outcome. One call can be seen `running` before it is seen ended."""

    call: ToolCall
    result: ToolResult | None = None
    after: UserMessage | None = None
    step: int = 0  # when the call was made

    @property
    def digest(self) -> str:
        return sha256(self.result.text.encode(errors="replace")).hexdigest()[:12] if self.result else ""

    @property
    def time(self) -> str:
        return (self.result.time if self.result else "") or self.call.time

    @property
    def has_ended(self) -> bool:
        """It ran to its end, well or badly."""
        return self.result is not None and self.result.outcome in ("ok", "error")

    @cached_property
    def steps(self) -> list[Step]:
        """The commands of a shell call and how each fared, worked out once for every gatherer."""
        if not self.call.command:
            return []
        result = self.result or ToolResult(self.call.line, self.call.id, "", "running")
        steps = steps_of(parse(self.call.command, self.call.cwd), result)
        if self.has_ended:
            for step in steps:
                if step.status in ("ok", "ran"):
                    step.touches = touches_of(step.command, self.call.line)
        return steps


class Calls(Struct):
    """A call stays raw while it waits, since masking a script can change how it parses. It is redacted if saved."""

    waiting: list[ToolUse] = []
    said: UserMessage | None = None
    question: str = ""  # what the agent last asked, until the user replies

    def note_question(self, event: AgentText, context: Context) -> None:
        self.question = question_in(event.text, context.redact)

    def note_message(self, event: UserText, context: Context) -> None:
        question = question_in(event.about, context.redact) if event.channel == "answer" else self.question
        # Redaction comes first: cutting out a paste can take away the line that marks a key as one.
        text = context.redact.keep(typed_text(context.redact(event.text)), 500)
        self.said = UserMessage(event.id or f"line-{event.line}", event.line, text, context.session.step, question)
        self.question = ""

    def start(self, call: ToolCall, context: Context) -> ToolCall:
        command, cwd = head(call.command, _LONGEST_COMMAND), join(context.session.cwd, call.cwd)
        kept = ToolCall(
            call.line, call.id, call.name, _bounded(call.arguments), command, cwd,
            call.polls, call.stops, call.delegates, call.effects, call.time,
        )  # fmt: skip
        self.waiting.append(ToolUse(kept, None, self.said, context.session.step))
        del self.waiting[:-_MOST_WAITING]
        return kept

    def finish(self, result: ToolResult) -> ToolUse | None:
        use, result = self._take_use(result)
        if use is None:
            return None
        if self.said and self.said == use.after and withholds_approval(use.call, result):
            self.said = replace(self.said, text="", question="")
        if use.call.command and use.result and not result.text.startswith(use.result.text):
            result = replace(result, text=f"{use.result.text}\n{result.text}")  # a poll gives only what is new
        if result.outcome in ("running", "awaiting"):
            so_far = _last_lines(result.text) if use.call.command else ""
            self.waiting.append(replace(use, result=replace(result, text=so_far)))
        ended = ToolUse(use.call, result, use.after, use.step)
        if self.waiting and "kill" in use.call.command and ended.has_ended:
            self._forget_killed(ended)
        return ended

    def _take_use(self, result: ToolResult) -> tuple[ToolUse | None, ToolResult]:
        """The answer to a poll or a stop is the result of the call that started the job."""
        use = self._take_call(result.call_id) if result.call_id else self._take_job(result.job)
        if use and use.call.stops and result.outcome == "ok":
            return self._take_job(use.call.stops) or use, replace(result, outcome="interrupted")
        if use and use.call.polls:
            return self._take_job(use.call.polls) or use, replace(result, job=use.call.polls)
        return use, result

    def _forget_killed(self, use: ToolUse) -> None:
        """Not every host reports the end of a job that the agent killed by its name."""
        for command in (step.command for step in use.steps if step.command.program in ("pkill", "killall")):
            if name := "".join(operands(command.arguments)[-1:]):
                self.waiting = [job for job in self.waiting if not (job.result and name in job.call.command)]

    def _take_call(self, call_id: str) -> ToolUse | None:
        for back, use in enumerate(reversed(self.waiting), 1):
            if use.call.id == call_id:
                return self.waiting.pop(-back)
        return None

    def _take_job(self, job: str) -> ToolUse | None:
        for index, use in enumerate(self.waiting):
            if use.result and use.result.job == job:
                return self.waiting.pop(index)
        return None


def _last_lines(text: str) -> str:
    return text if len(text) <= _LONGEST_OUTPUT_SO_FAR else text[-_LONGEST_OUTPUT_SO_FAR:].partition("\n")[2]


def _bounded(value: Any, depth: int = 6) -> Any:
    if isinstance(value, str):
        return value if len(value) <= _LONGEST_ARGUMENT else head(value, _LONGEST_ARGUMENT)
    if isinstance(value, dict):
        return {key: _bounded(item, depth - 1) for key, item in value.items()} if depth else {}
    if isinstance(value, list):
        return [_bounded(item, depth - 1) for item in value[:50]] if depth else []
    return value
