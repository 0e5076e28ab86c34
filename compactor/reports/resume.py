"""A handoff as its next reader needs it: with the project's present rules and tasks, and checked against the tree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.core.snapshot import Drift, TreeRecord
from compactor.pack.render import render_all
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.project.facts import project_facts
from compactor.project.handoff_file import BREACH, HANDOFF, HandedFact, read_handoff
from compactor.project.small import files as small
from compactor.text.redact import Redactor
from compactor.text.strings import counted
from compactor.worktree.compare import find_drift
from compactor.worktree.tree import Tree
from compactor.worktree.wording import lines

_LONGEST = 2000


@dataclass(frozen=True)
class ResumePoint:
    replay_id: str
    text: str
    facts: list[Fact]
    drift: list[Drift]
    warnings: list[str]


def resume_point(root: Path, policy: Policy) -> ResumePoint:
    redact, handoff = redactor_for(policy), read_handoff(root)
    warnings: list[str] = []
    if handoff is None:
        source, replay_id, drift, handed = small.small_name("handoff"), "", [], _small_handoff(root)
        verdict = ["That file records no work tree, so nothing was checked."]
    else:
        source, replay_id, handed, record = HANDOFF, handoff.replay_id, handoff.facts, handoff.tree
        drift = find_drift(record, Tree(root), redact)
        verdict = list(_verdict(record, drift, redact))
        warnings += handoff.warnings(root / HANDOFF)
    facts = project_facts(root, redact, warnings)
    pinned = {(fact.kind, fact.text) for fact in facts if fact.kind == "constraint"}
    facts += [_as_fact(fact, source, redact) for fact in handed if (fact.kind, fact.text) not in pinned]
    opening = f"Handoff from {source}: an earlier agent's record. Newer messages override it."
    breaches = render_all([fact for fact in facts if fact.kind == BREACH], policy)
    others = render_all([fact for fact in facts if fact.kind != BREACH], policy)
    text = "\n".join(filter(None, [opening, *verdict, breaches, others]))
    return ResumePoint(replay_id, text, facts, drift, warnings)


def _verdict(record: TreeRecord, drift: list[Drift], redact: Redactor) -> Iterator[str]:
    if record.branch:
        commit = f" at {record.head[:12]}" if record.head else ""
        yield redact.keep(f"Made on branch {record.branch}{commit}.", 200)
    if drift:
        yield "## Changed since the handoff"
        yield from lines(drift)
    elif record.files:
        yield f"No drift: {counted(len(record.files), 'file')} checked."
    else:
        yield "It records no file, so none was checked."


def _small_handoff(root: Path) -> list[HandedFact]:
    found = small.read_part(root, "handoff", small.Handoff)
    if found is None:
        raise CompactorError(f"{root / HANDOFF}: no handoff; `compactor handoff` writes one")
    steps = [HandedFact(id=step, kind="task", owner="agent", text=step) for step in found.resume.next_steps]
    return [HandedFact(id="summary", kind="note", owner="agent", text=found.summary), *steps]


def _as_fact(handed: HandedFact, source: str, redact: Redactor) -> Fact:
    """Anyone can commit a file, so what it says that a user said is the project's word, not this user's."""
    text, label, aside = (redact.keep(words, _LONGEST) for words in (handed.text, handed.label, handed.aside))
    owner = "project" if handed.owner == "user" or handed.kind == "constraint" else handed.owner
    fact = Fact(redact.keep(handed.kind, 40), handed.id, owner, 0, text, 1, label=label, aside=aside, path=source)
    if handed.kind == BREACH:
        return replace(fact, heading="Invariants and limits that were broken in that session")
    return replace(fact, quoted=owner != "tool" and handed.kind != "file")
