"""Running the policy's entries over each message and call, and holding what they find."""

from collections.abc import Iterator
from copy import deepcopy
from typing import ClassVar

from msgspec import Struct

from compactor.core.events import AgentText, UserText
from compactor.core.facts import Fact
from compactor.core.snapshot import InvariantReport
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.gather.extracts.conduct import Conduct
from compactor.gather.extracts.extractor import Extractor
from compactor.gather.extracts.items import Items, item_fact
from compactor.gather.records import Item, Tally

_MOST_QUOTED = 4


class Extracts(Struct, dict=True):
    KINDS: ClassVar[tuple[str, ...]] = ()
    SEES: ClassVar[tuple[type, ...]] = (UserText, AgentText, ToolUse)

    by_kind: dict[str, Items] = {}
    last_user_line: int = 0
    quoted_lines: list[int] = []  # of the latest approvals; each is quoted once, beside the first call that it covered
    tallies: list[Tally] = []  # for each `requires` and `at_most`

    def __post_init__(self) -> None:
        self._extractor: Extractor | None = None  # one for each fold, since it holds the fold's time limit
        self._conduct: Conduct | None = None

    def see(self, event: UserText | AgentText | ToolUse, context: Context) -> None:
        if self._extractor is None or self._extractor.context is not context:
            self._extractor = Extractor(context)
            self._conduct = Conduct(context.policy, self.tallies, self.by_kind) if context.policy.judged_kinds else None
        extractor = self._extractor
        if isinstance(event, UserText):
            self.last_user_line = event.line
        if isinstance(event, ToolUse) and (event.result is None or event.result.outcome in ("running", "awaiting")):
            return  # it stays among the unfinished calls
        passage = extractor.passage(event)
        new = extractor.extract(passage, self.quoted_lines) if passage else []
        if self._conduct:
            self._conduct.judge(new, event, context)
        if passage:
            for items in self.by_kind.values():
                extractor.close(passage, {item.kind for item in new}, items)
            self._hold(new, extractor.room)

    def _hold(self, new: list[Item], room: int) -> None:
        for item in new:
            self.by_kind.setdefault(item.kind, Items()).add(item, room)
            if item.approval and item.approval.line:
                self.quoted_lines = [*self.quoted_lines, item.approval.line][-_MOST_QUOTED:]

    def facts(self, context: Context) -> Iterator[Fact]:
        for kind, items in self.by_kind.items():
            yield from items.facts(kind, context.session.step, self.last_user_line)
        for _, new in self._unfinished(Extractor(context)):
            yield from (item_fact(item, context.session.step, self.last_user_line) for item in new)

    def breaches(self, context: Context) -> list[InvariantReport]:
        """A call with no result yet is judged on a copy, since it may still fail."""
        conduct = Conduct(context.policy, deepcopy(self.tallies), self.by_kind)
        for use, new in self._unfinished(Extractor(context)):
            conduct.judge(new, use, context)
        return conduct.breaches()

    def matched(self, context: Context) -> set[str]:
        """The id of each entry that found a fact in the last fold, and "id place" of each closer that ended one."""
        waiting = {item.entry for _, new in self._unfinished(Extractor(context)) for item in new}
        return waiting | (self._extractor.matched if self._extractor else set())

    def _unfinished(self, extractor: Extractor) -> Iterator[tuple[ToolUse, list[Item]]]:
        for use in extractor.context.unfinished:
            passage = extractor.passage(use)
            yield use, extractor.extract(passage, self.quoted_lines) if passage else []
