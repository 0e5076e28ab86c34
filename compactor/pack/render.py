"""The snapshot's wording: a body, inside a frame that no template can change."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template
from msgspec import Struct

from compactor.core.facts import Fact, worded
from compactor.core.marker import first_line
from compactor.pack.order import Placement
from compactor.policy.models import Invariant, Policy
from compactor.text.strings import counted


class Renderer(Struct, dict=True):
    policy: Policy
    compaction: int
    alerts: Sequence[str] = ()
    command: str = ""  # how the agent's shell runs compactor; empty where it cannot, or nothing is stored
    snapshot_id: str = ""

    def body(self, placements: Sequence[Placement], cut: Sequence[Fact] = ()) -> str:
        """A section says how many of its facts are among those `cut`."""
        sections = _sections(placements, self.policy, cut)
        facts = [fact for section in sections for fact in section["facts"]]
        return self._template({"sections": sections, "facts": facts, "compaction": self.compaction}).strip()

    @cached_property
    def _template(self) -> Callable[[dict[str, Any]], str]:
        if not self.policy.template:
            return _default_template().render
        from compactor.policy.template import PolicyTemplate

        return PolicyTemplate(self.policy.template, self.policy.name).render

    def frame(self, body: str, left_out: int, broken: Sequence[tuple[Invariant, str]]) -> str:
        lines = [self._first_line(), *self.alerts, body]
        ref = self.snapshot_id[:6]
        if broken:
            # Only their names: this line takes its room from the facts, just when there is too little.
            names = ", ".join(invariant.id for invariant, _ in broken)
            rest = f"{self.command} explain {ref}" if self.command else "compactor explain"
            lines.append(f"Broken invariants: {names}. All facts: {rest}")
        if left_out or self.command:
            count = f"{counted(left_out, 'fact')} left out." if left_out else ""
            search = f"Search: {self.command} recall {ref} WORDS" if self.command else ""
            lines.append(f"{count} {search}".strip())
        return "\n".join(filter(None, lines))

    def bare_notice(self) -> str:
        """For when not even the frame fits."""
        return f"{self._first_line()}\nNo fact fits, so every invariant that covers one is broken."

    def _first_line(self) -> str:
        return first_line(self.compaction, self.policy.name if self.policy.from_project else "")


def render_all(facts: Sequence[Fact], policy: Policy) -> str:
    """Every fact in full and unframed. The policy's own template is not used, since it may leave facts out."""
    return _default_template().render(sections=_sections([Placement(f, f.text) for f in facts], policy)).strip()


def _sections(placements: Sequence[Placement], policy: Policy, cut: Sequence[Fact] = ()) -> list[dict[str, Any]]:
    more = Counter(_title(fact, policy) for fact in cut)
    rank = {kind: index for index, kind in enumerate(sorted(policy.tiers, key=policy.tiers.__getitem__))}
    sections: dict[str, dict[str, Any]] = {}  # kinds with one title share a section
    for placement in sorted(placements, key=lambda p: (rank.get(p.fact.kind, len(rank)), p.fact.order, -p.fact.worth)):
        kind, title = placement.fact.kind, _title(placement.fact, policy)
        new = {"kind": kind, "title": title, "inline": kind in policy.inline, "facts": [], "more": more[title]}
        sections.setdefault(title, new)["facts"].append(_view(placement))
    return list(sections.values())


def _title(fact: Fact, policy: Policy) -> str:
    if fact.kind == "constraint" and fact.owner == "project":
        return f"Rules in {fact.path}"
    return fact.heading or policy.titles.get(fact.kind, fact.kind.capitalize())


def _view(placement: Placement) -> dict[str, Any]:
    """Plain data, so that a template can reach nothing else."""
    fact = placement.fact
    aside = "; ".join(filter(None, [fact.aside, fact.drift]))
    return {
        "id": fact.id,
        "kind": fact.kind,
        "owner": fact.owner,
        "line": fact.line,
        "text": placement.text,
        "label": fact.label,
        "aside": aside,
        "quoted": fact.quoted,
        "shown": worded(fact.label, placement.text, aside, fact.quoted),
    }


@cache
def _default_template() -> Template:
    """It is our own, so it needs no sandbox."""
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("snapshot.j2").read_text(encoding="utf-8"))
