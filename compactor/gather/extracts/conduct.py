"""Judging `requires` and `at_most` as each fact arrives. The verdict is kept apart, and outlives the facts."""

from collections.abc import Iterator, Mapping

from compactor.core.events import AgentText, UserText
from compactor.core.snapshot import InvariantReport
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.gather.extracts.items import Items
from compactor.gather.extracts.keys import MISSING
from compactor.gather.records import Item, Offence, Tally
from compactor.gather.writes.gatherer import writes_of
from compactor.policy.models import Invariant, Policy
from compactor.text.strings import cut

_MOST_NAMED = 3  # the first ones, and the latest
_LONGEST = 140


class Conduct:
    """`tallies` is changed in place."""

    def __init__(self, policy: Policy, tallies: list[Tally], held: Mapping[str, Items]) -> None:
        self._invariants = [invariant for invariant in policy.invariant if invariant.is_about_conduct]
        self._asked_for = {entry.id for entry in policy.extract if entry.selects_by_result}
        self._counts_writes = "write" in policy.judged_kinds
        self._tallies, self._held = tallies, held

    def judge(self, items: list[Item], event: UserText | AgentText | ToolUse, context: Context) -> None:
        """The facts of one message or call, before they are held or close anything."""
        began = context.session.step
        if isinstance(event, ToolUse):
            began = event.step
            if self._counts_writes and not any(item.kind == "write" for item in items):
                items = [*items, *_shell_writes(event, context)]
        for invariant in self._invariants:
            for item in items:
                if item.kind == invariant.kind and invariant.owner in (None, item.owner) and self._happened(item):
                    self._count(invariant, item, began)

    def breaches(self) -> list[InvariantReport]:
        broken = {tally.invariant: tally for tally in self._tallies if tally.named}
        return [_report(invariant, broken[invariant.id]) for invariant in self._invariants if invariant.id in broken]

    def _happened(self, item: Item) -> bool:
        """A call with an unknown outcome may have. Words that are said again are no new fact."""
        if item.owner == "tool":
            return item.status not in ("failed", "awaiting approval") or item.entry in self._asked_for
        earlier = self._held.get(item.kind, Items()).items.get(item.key)
        return earlier is None or bool(earlier.retired)

    def _count(self, invariant: Invariant, item: Item, began: int) -> None:
        tally = next((tally for tally in self._tallies if tally.invariant == invariant.id), None)
        if tally is None:
            self._tallies.append(tally := Tally(invariant.id))
        tally.facts += 1
        if causes := ", ".join(self._causes(invariant, item, began, tally.facts)):
            text = f'"{cut(item.text, _LONGEST)}"' if item.quoted else cut(item.text, _LONGEST)
            tally.offences += 1
            tally.named = [*tally.named[: _MOST_NAMED - 1], Offence(f"{text} ({causes})", item.evidence)]

    def _causes(self, invariant: Invariant, item: Item, began: int, number: int) -> Iterator[str]:
        if invariant.requires and not self._is_allowed(item, invariant.requires, began):
            item.approval = None  # whatever the user asked for, the policy's own approval is missing
            yield f"no open {invariant.requires} came before it"
        if invariant.at_most is not None and number > invariant.at_most:
            yield f"number {number}, of at most {invariant.at_most}" if invariant.at_most else "none is allowed"

    def _is_allowed(self, item: Item, kind: str, began: int) -> bool:
        """One that was asked for in the same batch of calls is not earlier. One with no key allows any fact."""
        return any(
            0 < other.stands_from < began and (not other.subject or other.subject == item.subject != MISSING)
            for other in self._held.get(kind, Items()).standing()
        )


def _shell_writes(use: ToolUse, context: Context) -> Iterator[Item]:
    """Those that are known without an entry, such as `git push`."""
    if not (use.result and use.result.outcome == "rejected"):
        for write in writes_of(use, context):
            yield Item("", "write", write.key, "tool", use.call.line, use.step, write.text, 0, evidence=write.evidence)


def _report(invariant: Invariant, tally: Tally) -> InvariantReport:
    texts = [offence.text for offence in tally.named]
    if unnamed := tally.offences - len(texts):
        texts.append(f"and {unnamed} more")
    return InvariantReport(
        id=invariant.id,
        status="broken",
        severity=invariant.severity,
        reason="; ".join(texts),
        evidence=[offence.evidence for offence in tally.named if offence.evidence],
    )
