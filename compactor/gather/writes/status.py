"""How one write of a script ended."""

import re

from compactor.core.facts import CallStatus
from compactor.gather.calls import ToolUse
from compactor.gather.writes.effects import Effect, is_refused, refusal_in
from compactor.shell.steps import Step


def status_of(use: ToolUse, step: Step, effect: Effect, output: str) -> CallStatus | None:
    """None if an earlier command failed and nothing shows that this one started."""
    if use.result and use.result.outcome == "awaiting":
        return "awaiting approval"
    if not use.has_ended:
        return "unknown"
    if effect.group.exits_well_on_error and is_refused(output, effect.group):
        return "failed"
    if step.status in ("ok", "failed"):
        return "done" if step.status == "ok" else "failed"
    if is_refused(output, effect.group):
        return "failed"
    if effect.group.proof and re.search(effect.group.proof, output):
        return "done"
    if step.status == "doubtful":
        return None
    is_only_command = sum(not other.command.piped for other in use.steps) == 1
    return "failed" if is_only_command and refusal_in(output) else "unknown"
