"""Choosing the longest prefix of the order whose final text fits."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from compactor.core.facts import Fact
from compactor.pack.budget import SizeLimit
from compactor.pack.order import Order, Placement, arrange
from compactor.pack.render import Renderer
from compactor.pack.repeats import UniquePlacements, own_sections
from compactor.policy.models import Invariant, Policy


@dataclass
class Packed:
    text: str
    shown: UniquePlacements
    chosen: set[int]  # the `id()` of each fact that was given room; a template may still leave one out
    broken: list[tuple[Invariant, str]]  # each with the reason


def pack(facts: Sequence[Fact], policy: Policy, renderer: Renderer, limit: SizeLimit) -> Packed:
    order = arrange(facts, policy)
    attempt = cache(lambda length: _lay_out(order, length, renderer))

    def longest(low: int, high: int, fits: Callable[[str], bool]) -> Packed:
        return attempt(_longest(low, high, lambda length: fits(attempt(length).text)))

    required = attempt(order.required)
    if limit.fits_target(required.text):
        return longest(order.required, len(order.steps), limit.fits_target)
    if limit.fits_ceiling(required.text):
        return required
    packed = longest(0, order.required, limit.fits_ceiling)
    if not limit.fits_ceiling(packed.text):
        packed.text = renderer.bare_notice() if limit.fits_ceiling(renderer.bare_notice()) else ""
    return packed


def _longest(low: int, high: int, fits: Callable[[int], bool]) -> int:
    """Exponential search. Every budget tries the same lengths at first, so a larger one never ends with fewer."""
    stride = 16
    while low < high:
        probe = min(low + stride, high)
        if not fits(probe):
            high = probe - 1
            break
        low, stride = probe, stride * 2
    return high - bisect_left(range(high, low, -1), True, key=fits)


def _lay_out(order: Order, length: int, renderer: Renderer) -> Packed:
    chosen = {id(step.fact): step for step in order.steps[:length]}
    sections = own_sections(renderer.policy)
    shown = UniquePlacements(chosen.values(), sections)
    body = renderer.body(shown.placements, [*_left_out(order, shown), *order.counted])
    if any(placement.text not in body for placement in shown.placements):
        shown = UniquePlacements((placement for placement in shown.placements if placement.text in body), sections)
    broken = [
        (invariant, reason) for invariant, needed in order.covered if (reason := _why_broken(invariant, needed, shown))
    ]
    left_out = len(_left_out(order, shown))
    return Packed(renderer.frame(body, left_out, broken), shown, set(chosen), broken)


def _left_out(order: Order, shown: UniquePlacements) -> list[Fact]:
    kept = {id(step.fact) for step in order.steps if shown.holder_of(step)}
    return list({id(step.fact): step.fact for step in order.steps if id(step.fact) not in kept}.values())


def _why_broken(invariant: Invariant, needed: list[Placement], shown: UniquePlacements) -> str:
    missing = sum(not (shown.holder_of(one) or shown.holder_of(Placement(one.fact, one.fact.text))) for one in needed)
    if missing:
        return f"{missing} of {len(needed)} not shown"
    wanted = min(invariant.at_least or 0, invariant.top or invariant.at_least or 0)
    return f"found {len(needed)}, needs {invariant.at_least}" if len(needed) < wanted else ""
