"""A program that has just crashed. It is no check, but until it is run again it is what the agent is dealing with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from msgspec import Struct

from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.checks.commands import run_of
from compactor.gather.clock import Moment
from compactor.gather.context import Context, fade

_RUNTIMES = frozenset("python py node tsx ts-node bun deno ruby php java go cargo dotnet swift".split())
_UNCAUGHT = r"(?m)^(?:Uncaught |Exception in thread \S+ )?((?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: .+|panic: .+)"
_LASTS = 1.0  # turns; one-off scripts are abandoned without a word


class Crash(Struct):
    program: str
    text: str
    at: Moment


@dataclass
class Crashes:
    KINDS: ClassVar[tuple[str, ...]] = ("failure",)
    SEES: ClassVar[tuple[type, ...]] = (ToolUse,)

    latest: Crash | None = None

    def see(self, use: ToolUse, context: Context) -> None:
        if not (use.call.command and use.result):
            return
        if not (self.latest or use.result.outcome == "error") or not use.has_ended:
            return
        for step in (step for step in use.steps if step.command.program in _RUNTIMES):
            command = step.command
            errors = re.findall(_UNCAUGHT, use.result.text[-4000:]) if step.status == "failed" else []
            if errors and run_of(command) is None:
                typed, error = context.redact.keep(" ".join(command.words), 50), context.redact.keep(errors[-1], 120)
                self.latest = Crash(
                    command.program, f"`{typed}`: {error}", Moment.now(use.result.line, context.session)
                )
            elif self.latest and self.latest.program == command.program and step.status == "ok":
                self.latest = None

    def facts(self, context: Context) -> Iterator[Fact]:
        if self.latest and (age := self.latest.at.age(context.session)) < _LASTS:
            yield Fact(
                "failure", self.latest.text, "tool", self.latest.at.line, self.latest.text, 0.5 * fade(age, _LASTS)
            )
