"""What became of each fact and each invariant."""

from collections.abc import Sequence

from compactor.core.facts import Fact
from compactor.core.snapshot import FactReport, FactState, InvariantReport
from compactor.pack.fit import Packed
from compactor.pack.order import Placement, why_left_out
from compactor.policy.models import Policy


def report_invariants(
    packed: Packed, policy: Policy, breaches: Sequence[InvariantReport] = ()
) -> list[InvariantReport]:
    """A breach of `requires` or `at_most` is graver than a lack of room, so it is the reason that is given."""
    reasons = {invariant.id: reason for invariant, reason in packed.broken}
    breached = {breach.id: breach for breach in breaches}
    return [
        breached.get(invariant.id)
        or InvariantReport(
            id=invariant.id,
            status="broken" if invariant.id in reasons else "held",
            severity=invariant.severity,
            reason=reasons.get(invariant.id, ""),
        )
        for invariant in policy.invariant
    ]


def report_facts(facts: Sequence[Fact], packed: Packed, policy: Policy) -> list[FactReport]:
    kinds = list(policy.tiers)
    ranked = sorted(facts, key=lambda f: (policy.tiers[f.kind], kinds.index(f.kind), bool(f.retired), -f.worth))
    return [_report(fact, packed, policy) for fact in ranked]


def _report(fact: Fact, packed: Packed, policy: Policy) -> FactReport:
    state, text, reason = _fate(fact, packed, policy)
    return FactReport(
        id=fact.id,
        kind=fact.kind,
        owner=fact.owner,
        tier=policy.tiers[fact.kind],
        line=fact.line,
        text=text,
        state=state,
        reason=reason,
        cost=Placement(fact, text).cost,
        retired=bool(fact.retired),
        full_text=fact.text if state == "shortened" else "",
        label=fact.label,
        aside=fact.aside,
        drift=fact.drift,
        path=fact.path,
        evidence=fact.evidence,
        judged_by=fact.judged_by,
    )


def _fate(fact: Fact, packed: Packed, policy: Policy) -> tuple[FactState, str, str]:
    if reason := why_left_out(fact, policy):
        return "dropped", fact.text, reason
    forms: list[tuple[FactState, str, str]] = [
        ("kept", fact.text, "shown in full"),
        ("shortened", fact.brief or fact.text, "no room for the full form"),
    ]
    for state, text, reason in forms:
        if holder := packed.shown.holder_of(Placement(fact, text)):
            return state, text, reason if holder.fact is fact else f"shown within {holder.fact.id}"
    return "dropped", fact.text, "the template leaves it out" if id(fact) in packed.chosen else "no room"
