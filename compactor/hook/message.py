"""The one line that the user sees."""

from collections import Counter
from collections.abc import Sequence

from compactor.core.snapshot import Snapshot
from compactor.text.strings import counted, one_line
from compactor.worktree import wording

_NOUNS = {
    "constraint": "rule",
    "failure": "failing check",
    "task": "open task",
    "decision": "decision",
    "file": "file",
}


def message_for_user(snapshot: Snapshot, problems: Sequence[str]) -> str:
    shown = Counter(fact.kind for fact in snapshot.facts if fact.state != "dropped")
    kept = ["the goal"] if shown.pop("goal", 0) else []
    kept += [counted(shown.pop(kind), noun) for kind, noun in _NOUNS.items() if kind in shown]
    if shown:
        kept.append(counted(shown.total(), "other fact"))
    parts = [f"compactor: kept {', '.join(kept) or 'nothing'} in {snapshot.size.tokens} tokens ({snapshot.id[:6]})"]
    parts += [f"BROKEN invariant {invariant.id}: {invariant.reason}" for invariant in snapshot.broken_invariants]
    parts += [*snapshot.alerts, *snapshot.warnings]
    if snapshot.drift:
        parts.append(wording.summary(snapshot.drift))
    parts += problems
    return one_line(". ".join(part.rstrip(".") for part in parts)) + "."
