"""Signs that the agent is going in circles. They are off unless a policy sets them."""

from collections.abc import Sequence

from compactor.core.facts import Fact
from compactor.policy.models import Policy
from compactor.text.strings import cut


def limits_passed(policy: Policy, facts: Sequence[Fact], compaction: int) -> list[str]:
    limits, reasons = policy.limits, []
    stuck = max((fact for fact in facts if not fact.retired), key=lambda fact: fact.repeats, default=None)
    if limits.repeats and stuck and stuck.repeats >= limits.repeats:
        reasons.append(f"{cut(stuck.brief or stuck.text, 80)} has failed {stuck.repeats} times running")
    if limits.compactions and compaction > limits.compactions:
        reasons.append(f"this is compaction {compaction}, and the limit is {limits.compactions}")
    return [f"Policy limit reached: {reason}. Stop and ask a person." for reason in reasons]
