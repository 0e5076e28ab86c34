"""A handoff as its next reader needs it: with the project's present rules and tasks, and checked against the tree."""

from dataclasses import dataclass, replace
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.core.facts import Fact
from compactor.core.snapshot import Drift
from compactor.pack.render import render_all
from compactor.policy.models import Policy
from compactor.policy.patterns import redactor_for
from compactor.project import small
from compactor.project.facts import project_facts
from compactor.project.handoff import HANDOFF, HandedFact, read_handoff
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
        source, replay_id, handed = HANDOFF, handoff.replay_id, handoff.facts
        drift = find_drift(handoff.tree, Tree(root), redact)
        checked = f"No drift: {counted(len(handoff.tree.files), 'file')} checked."
        if not handoff.tree.files:
            checked = "It records no file, so none was checked."
        verdict = ["## Changed since the handoff", *lines(drift)] if drift else [checked]
        if handoff.tree.branch:
            commit = f" at {handoff.tree.head[:12]}" if handoff.tree.head else ""
            verdict.insert(0, redact.keep(f"Made on branch {handoff.tree.branch}{commit}.", 200))
        if replay_id != handoff.content_id:
            warnings.append(f"{root / HANDOFF}: its replay id does not match its content; it has been edited")
    facts = project_facts(root, redact, warnings) + [_as_fact(fact, source, redact) for fact in handed]
    opening = f"Handoff from {source}: an earlier agent's record. Newer messages override it."
    text = "\n".join([opening, *verdict, render_all(facts, policy)]).rstrip()
    return ResumePoint(replay_id, text, facts, drift, warnings)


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
    return replace(fact, quoted=owner != "tool" and handed.kind != "file")
