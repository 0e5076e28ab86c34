"""Comparing a handoff with another, or with the one that a snapshot would give."""

from pathlib import Path

from compactor.core.snapshot import FactReport, Size, Snapshot
from compactor.pack.tokens import TokenCounter
from compactor.project.handoff import handoff_of
from compactor.project.handoff_file import AnyHandoff, HandedFact
from compactor.text.redact import Redactor


def as_handed_over(side: Snapshot | AnyHandoff, root: Path, redact: Redactor) -> Snapshot:
    """A handoff holds only some of a snapshot's facts, so a snapshot is cut down in the same way first."""
    handoff = handoff_of(side, root, redact) if isinstance(side, Snapshot) else side
    facts = [_as_shown(fact, redact) for fact in handoff.facts]
    words = "\n".join(fact.worded() for fact in facts)
    size = Size(bytes=len(words.encode()), tokens=TokenCounter()(words))
    return Snapshot(id=handoff.replay_id[:12], text="", size=size, policy="", invariants=[], facts=facts)


def _as_shown(fact: HandedFact, redact: Redactor) -> FactReport:
    """Anyone may have edited the file, so it is redacted again."""
    words = {name: redact(getattr(fact, name)) for name in ("kind", "text", "label", "aside")}
    placed = {"tier": 0, "line": 0, "state": "kept", "reason": "handed over"}
    return FactReport.model_validate(fact.model_dump() | words | placed)
