"""The order in which facts get room. It does not depend on the budget, so more room never loses a fact."""

import heapq
from collections.abc import Iterator, Sequence

from msgspec import Struct

from compactor.core.facts import Fact
from compactor.core.snapshot import RETIRED
from compactor.policy.models import Invariant, Policy

WORTHLESS = 0.02
_SIZE_EXPONENT = 0.6  # a fact twice the size must be worth 1.5 times as much


class Placement(Struct, frozen=True):
    """A fact in one of its forms."""

    fact: Fact
    text: str

    @property
    def cost(self) -> int:
        fact = self.fact
        return len(f'- {fact.label}"{self.text}"{fact.aside}{fact.drift}\n'.encode())


class Order(Struct):
    steps: list[Placement]  # a fact's second step replaces its brief form with its full one
    required: int  # how many of the first steps the invariants need
    covered: list[tuple[Invariant, list[Placement]]]
    counted: list[Fact]  # these get no room, but their sections say that there are more


def arrange(facts: Sequence[Fact], policy: Policy) -> Order:
    worthy = sorted((fact for fact in facts if not why_left_out(fact, policy)), key=lambda fact: -fact.worth)
    covered = [
        (invariant, _covered_by(invariant, worthy)) for invariant in policy.invariant if invariant.promises_survival
    ]
    required = _required(covered, policy)
    placed = {id(step.fact) for step in required}
    optional = [_shortest(fact) for fact in worthy if id(fact) not in placed]
    optional.sort(key=lambda step: (policy.tiers[step.fact.kind], -_worth_per_cost(step)))
    counted = [fact for fact in facts if fact.is_counted and not fact.retired and why_left_out(fact, policy)]
    return Order([*required, *_with_full_forms(required, optional)], len(required), covered, counted)


def why_left_out(fact: Fact, policy: Policy) -> str:
    """Why it gets no room, however much there is. Drift makes even a minor fact matter."""
    if fact.retired:
        return RETIRED + fact.retired
    if fact.minor and policy.detail == "essential" and not fact.drift:
        return f"not essential: {fact.minor}"
    return "not worth its room" if fact.worth < WORTHLESS else ""


def _shortest(fact: Fact) -> Placement:
    return Placement(fact, fact.brief if 0 < len(fact.brief) < len(fact.text) else fact.text)


def _covered_by(invariant: Invariant, ranked: list[Fact]) -> list[Placement]:
    facts = [fact for fact in ranked if fact.kind == invariant.kind and invariant.owner in (None, fact.owner)][
        : invariant.top
    ]
    return [_shortest(fact) if invariant.form == "brief" else Placement(fact, fact.text) for fact in facts]


def _required(covered: list[tuple[Invariant, list[Placement]]], policy: Policy) -> list[Placement]:
    """Within a tier the invariants take turns, so that one long list cannot crowd out the others."""
    turns = [
        ((invariant.severity == "warn", policy.tiers[step.fact.kind], rank), step)
        for invariant, steps in covered
        for rank, step in enumerate(steps)
    ]
    longest: dict[int, Placement] = {}
    for _, step in sorted(turns, key=lambda turn: turn[0]):
        if len(step.text) >= len(longest.setdefault(id(step.fact), step).text):
            longest[id(step.fact)] = step
    return list(longest.values())


def _worth_per_cost(step: Placement) -> float:
    share = 1 if step.text == step.fact.text else step.fact.brief_share
    return float(step.fact.worth * share / step.cost**_SIZE_EXPONENT)


def _with_full_forms(required: list[Placement], optional: list[Placement]) -> Iterator[Placement]:
    """The optional steps in their order, and each full form as soon as it pays better than the next of them."""
    waiting: list[tuple[float, int, Placement]] = []
    for index, step in enumerate([*required, *optional]):
        if index >= len(required):
            while waiting and -waiting[0][0] > _worth_per_cost(step):
                yield heapq.heappop(waiting)[2]
            yield step
        if step.text != step.fact.text:
            full = Placement(step.fact, step.fact.text)
            gain = step.fact.worth * (1 - step.fact.brief_share) / max(full.cost - step.cost, 1) ** _SIZE_EXPONENT
            heapq.heappush(waiting, (-gain, index, full))
    yield from (full for _, _, full in sorted(waiting))
