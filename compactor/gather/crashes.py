"""A program that has just crashed. It is no check, but until it is run again it is what the agent is dealing with."""

import re
from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from compactor.core.events import ToolResult
from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.checks.commands import run_of
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade
from compactor.gather.records import Crash
from compactor.shell.steps import Step

_RUNTIMES = frozenset("python py node tsx ts-node bun deno ruby php java go cargo dotnet swift".split())
_UNCAUGHT = r"(?m)^(?:Uncaught |Exception in thread \S+ )?((?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: .+|panic: .+)"
_LASTS = 1.0  # turns; one-off scripts are abandoned without a word


class Crashes(Struct):
    KINDS: ClassVar[tuple[str, ...]] = ("failure",)
    SEES: ClassVar[tuple[type, ...]] = (ToolUse,)

    latest: Crash | None = None

    def see(self, use: ToolUse, context: Context) -> None:
        if not (use.result and use.has_ended and (self.latest or use.result.outcome == "error")):
            return
        for step in use.steps:
            if crash := _crash_of(step, use.result, context):
                self.latest = crash
            elif self.latest and self.latest.program == step.command.program and step.status == "ok":
                self.latest = None

    def facts(self, context: Context) -> Iterator[Fact]:
        if self.latest and (age := self.latest.at.age(context.session)) < _LASTS:
            yield Fact(
                "failure", self.latest.text, "tool", self.latest.at.line, self.latest.text, 0.5 * fade(age, _LASTS)
            )


def _crash_of(step: Step, result: ToolResult, context: Context) -> Crash | None:
    command = step.command
    if command.program not in _RUNTIMES or step.status != "failed" or run_of(command):
        return None
    if not (errors := re.findall(_UNCAUGHT, result.text[-4000:])):
        return None
    typed, error = context.redact.keep(" ".join(command.words), 50), context.redact.keep(errors[-1], 120)
    return Crash(command.program, f"`{typed}`: {error}", SessionTime.now(result.line, context.session))
