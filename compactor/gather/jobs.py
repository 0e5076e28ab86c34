"""Background commands and subagents that have started and are not known to have ended."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from compactor.core.facts import Fact
from compactor.gather.context import Context, fade

_MOST_JOBS = 6
_PREAMBLE = frozenset("cd sleep echo set source .".split())


class Jobs(Struct):
    """It keeps nothing, since a job is a call that still waits for its result."""

    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = ()

    def see(self, event: object, context: Context) -> None:
        pass

    def facts(self, context: Context) -> Iterator[Fact]:
        return _jobs(context)


def _jobs(context: Context) -> Iterator[Fact]:
    """A job can end unreported, so it is said to have started, and is soon forgotten."""
    running = [(use, use.result.job) for use in context.unfinished if use.result and use.result.outcome == "running"]
    for use, job in running[-_MOST_JOBS:]:
        commands = (step.command for step in use.steps if not step.command.piped)
        script = "; ".join(" ".join(command.typed) for command in commands if command.program not in _PREAMBLE)
        if text := context.redact.keep(use.call.delegates or script, 70):
            job = context.redact.keep(job, 40)
            worth = 0.25 * fade(context.session.step - use.step, 60)
            fact = Fact("workspace", f"job {job} {text}", "tool", use.call.line, text, worth, aside=job and f"id {job}")
            fact.label = "subagent started" if use.call.delegates else "started in background"
            yield fact
