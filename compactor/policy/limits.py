"""Signs that the agent is going in circles. They are off unless a policy sets them."""

from collections.abc import Sequence

from compactor.core.facts import Fact
from compactor.core.snapshot import InvariantReport
from compactor.policy.models import Policy
from compactor.text.strings import cut


def limits_passed(
    policy: Policy, facts: Sequence[Fact], compaction: int, turns: int, tool_calls: int
) -> list[InvariantReport]:
    limits, reasons = policy.limits, {}
    stuck = max((fact for fact in facts if not fact.retired), key=lambda fact: fact.repeats, default=None)
    if limits.repeats and stuck and stuck.repeats >= limits.repeats:
        reasons["repeats"] = f"{cut(stuck.brief or stuck.text, 80)} has failed {stuck.repeats} times running"
    if limits.compactions and compaction > limits.compactions:
        reasons["compactions"] = f"this is compaction {compaction}, and the limit is {limits.compactions}"
    if limits.turns and turns > limits.turns:
        reasons["turns"] = f"this is turn {turns}, and the limit is {limits.turns}"
    if limits.tool_calls and tool_calls > limits.tool_calls:
        reasons["tool_calls"] = f"there have been {tool_calls} tool calls, and the limit is {limits.tool_calls}"
    return [InvariantReport(id=f"limits.{key}", status="broken", reason=reason) for key, reason in reasons.items()]


def alert_for(limit: InvariantReport) -> str:
    return f"Policy limit reached: {limit.reason}. Stop and ask a person."
