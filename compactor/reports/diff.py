"""How two snapshots differ, fact by fact."""

from difflib import unified_diff
from typing import Literal

from compactor.core.marker import body_of
from compactor.core.snapshot import FactReport, Model, Size, Snapshot

Change = Literal["added", "removed", "changed", "shortened", "lengthened", "retired", "dropped", "restored"]
Status = Literal["held", "broken", "absent"]


class FactChange(Model):
    """`old` and `new` are the fact as shown, or None where it is not."""

    change: Change
    id: str
    kind: str
    old: str | None
    new: str | None
    reason: str = ""


class InvariantChange(Model):
    id: str
    old: Status
    new: Status
    reason: str = ""


class Side(Model):
    id: str
    policy: str
    size: Size


class Diff(Model):
    name: str
    differs: bool
    old: Side
    new: Side
    facts: list[FactChange]
    invariants: list[InvariantChange]
    alerts: list[str]  # each starts with + or -
    wording: list[str]  # the lines that differ, where nothing else does


def compare(old: Snapshot, new: Snapshot, name: str = "") -> Diff:
    before, after = ({fact.id: fact for fact in snapshot.facts} for snapshot in (old, new))
    facts = [change for id in after | before if (change := _fact_change(before.get(id), after.get(id)))]
    invariants = _invariant_changes(old, new)
    alerts = _line_changes(old.alerts, new.alerts)
    wording = [] if facts or invariants or alerts else _line_changes(body_of(old.text), body_of(new.text))
    return Diff(
        name=name,
        differs=bool(facts or invariants or alerts or wording),
        old=Side(id=old.id, policy=old.policy, size=old.size),
        new=Side(id=new.id, policy=new.policy, size=new.size),
        facts=facts,
        invariants=invariants,
        alerts=alerts,
        wording=wording,
    )


def _fact_change(old: FactReport | None, new: FactReport | None) -> FactChange | None:
    """A fact that neither snapshot shows has not changed for the agent."""
    was, now = (fact.worded() if fact and fact.state != "dropped" else None for fact in (old, new))
    fact = new or old
    if was == now or fact is None:
        return None
    reason = new.cause if new and new.state == "dropped" else ""
    return FactChange(change=_name_change(old, new), id=fact.id, kind=fact.kind, old=was, new=now, reason=reason)


def _name_change(old: FactReport | None, new: FactReport | None) -> Change:
    if old is None or new is None:
        return "added" if new else "removed"
    if new.state == "dropped":
        return "retired" if new.retired else "dropped"
    if old.state == "dropped":
        return "restored"
    if _content(old) != _content(new):
        return "changed"
    return "shortened" if new.state == "shortened" else "lengthened"


def _content(fact: FactReport) -> tuple[str, ...]:
    return fact.whole_text, fact.label, fact.aside, fact.drift


def _invariant_changes(old: Snapshot, new: Snapshot) -> list[InvariantChange]:
    before, after = ({invariant.id: invariant for invariant in snapshot.invariants} for snapshot in (old, new))
    changes = [
        InvariantChange(
            id=id,
            old=before[id].status if id in before else "absent",
            new=after[id].status if id in after else "absent",
            reason=after[id].reason if id in after else "",
        )
        for id in after | before
    ]
    return [change for change in changes if change.old != change.new]


def _line_changes(old: list[str], new: list[str]) -> list[str]:
    lines = list(unified_diff(old, new, n=0, lineterm=""))[2:]
    return [f"{line[0]} {line[1:]}" for line in lines if not line.startswith("@")]
