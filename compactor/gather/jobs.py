"""Background commands and subagents that have started and are not known to have ended."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.checks.commands import command_text, does_work
from compactor.gather.clock import SessionTime
from compactor.gather.context import Context, fade

_MOST_JOBS = 12
_STEPS_A_JOB_LASTS = 250  # a host that is restarted ends its jobs without a word
_WATCHERS = frozenset("gh curl wget".split())  # they only look, but may do so for long


class Jobs(Struct):
    """It keeps nothing, since a job is a call that still waits for its result."""

    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = ()

    def see(self, event: object, context: Context) -> None:
        pass

    def facts(self, context: Context) -> Iterator[Fact]:
        facts = [fact for use in context.unfinished if (fact := _job_fact(use, context))]
        listed = [fact for fact in facts if not fact.minor]
        if unlisted := listed[:-_MOST_JOBS]:
            for fact in unlisted:
                fact.minor = "there are many later jobs"
            text = f"{len(unlisted)} more started earlier, with no end reported"
            yield Fact("workspace", "more jobs", "tool", unlisted[-1].line, text, listed[-_MOST_JOBS].worth)
        yield from facts


def _job_fact(use: ToolUse, context: Context) -> Fact | None:
    """A job can end unreported, so it is only said to have started."""
    if not (use.result and use.result.outcome == "running"):
        return None
    commands = [step.command for step in use.steps]
    script = "; ".join(command_text(c) for c in commands if does_work(c) or c.program in _WATCHERS)
    if not (text := context.redact.keep(use.call.delegates or script, 100)):
        return None
    job, age = context.redact.keep(use.result.job, 40), context.session.step - use.step
    fact = Fact("workspace", f"job {job} {text}", "tool", use.call.line, text, 0.25 * fade(age, _STEPS_A_JOB_LASTS))
    fact.label = "subagent started" if use.call.delegates else "started in background"
    ago = SessionTime(use.call.line, use.step, clock=0).ago(context.session)
    fact.aside = "; ".join(filter(None, [job and f"id {job}", ago]))
    if age > _STEPS_A_JOB_LASTS:
        fact.minor = "nothing has been heard of it for a long time"
    return fact
