"""No words are shown twice: a fact that another shown fact contains counts as shown."""

from collections.abc import Iterable, Mapping

from compactor.core.facts import KINDS
from compactor.pack.order import Placement
from compactor.policy.models import Policy


def own_sections(policy: Policy) -> dict[str, str]:
    """The title of the rules, and of each kind that a policy adds under a heading of its own."""
    titles = {kind: policy.titles.get(kind, kind.capitalize()) for kind in policy.tiers}
    built_in = {title for kind, title in titles.items() if kind in KINDS}
    return {kind: title for kind, title in titles.items() if title not in built_in or kind == "constraint"}


class UniquePlacements:
    """Placements that repeat none of each other."""

    def __init__(self, chosen: Iterable[Placement], sections: Mapping[str, str]) -> None:
        self._sections = sections
        self.placements: list[Placement] = []
        self._by_fact: dict[int, Placement] = {}
        self._all_text = ""  # one search of this spares most facts a comparison with every other
        # Of two with the same words, the one with a label says more.
        for placement in sorted(chosen, key=lambda placement: (-len(placement.text), not placement.fact.label)):
            if self.holder_of(placement) is None:
                self.placements.append(placement)
                self._by_fact[id(placement.fact)] = placement
                self._all_text += f"{placement.text}\n"

    def holder_of(self, inner: Placement) -> Placement | None:
        if (own := self._by_fact.get(id(inner.fact))) and own.text == inner.text:
            return own
        if inner.text not in self._all_text:
            return None
        # Such a heading says what the words are, which no other section that quotes them does.
        section = self._sections.get(inner.fact.kind)
        holders = (outer for outer in self.placements if section in (None, self._sections.get(outer.fact.kind)))
        return next((outer for outer in holders if _contains(outer, inner)), None)


def _contains(outer: Placement, inner: Placement) -> bool:
    """A fact never hides in the words of someone with less authority, nor loses what is said beside it."""
    big, small = outer.fact, inner.fact
    if big is small:
        return len(outer.text) >= len(inner.text)
    if big.owner not in (small.owner, "user") or small.aside not in big.aside or small.drift not in big.drift:
        return False
    if big.quoted and small.quoted:
        return _has_words(outer.text, inner.text)
    return (big.kind, big.label, outer.text) == (small.kind, small.label, inner.text)


def _has_words(text: str, words: str) -> bool:
    start = text.find(words)
    while start >= 0:
        edges = text[start - 1 : start] + text[start + len(words) :][:1]
        if not any(edge.isascii() and edge.isalnum() for edge in edges):
            return True
        start = text.find(words, start + 1)
    return False
