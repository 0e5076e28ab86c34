"""Facts that a policy's own `[[extract]]` entries find."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from compactor.events import AgentText, UserText
from compactor.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.gather.extracts.approvals import Approvals
from compactor.gather.extracts.finding import Finder
from compactor.gather.extracts.found import Shelf


@dataclass
class Extracts:
    KINDS: ClassVar[tuple[str, ...]] = ()
    SEES: ClassVar[tuple[type, ...]] = (UserText, AgentText, ToolUse)

    shelves: dict[str, Shelf] = field(default_factory=dict)  # by kind
    approvals: Approvals = field(default_factory=Approvals)

    def see(self, event: UserText | AgentText | ToolUse, context: Context) -> None:
        finder = self._finder(context)
        if not finder.entries:
            return
        if isinstance(event, UserText):
            self.approvals.hear_user(event, context, finder.verbs)
        elif isinstance(event, AgentText):
            self.approvals.hear_agent(event.text, finder.verbs)
        elif event.result is None or event.result.outcome in ("running", "awaiting"):
            return  # it stays among the unfinished calls
        if passage := finder.passage(event):
            found = finder.find(passage, self.approvals)
            for shelf in self.shelves.values():
                finder.close(passage, {item.kind for item in found}, shelf)
            if isinstance(event, ToolUse) and any(item.approval for item in found):
                self.approvals.spend(event)
            for item in found:
                self.shelves.setdefault(item.kind, Shelf()).add(item, finder.room)

    def facts(self, context: Context) -> Iterator[Fact]:
        for kind, shelf in self.shelves.items():
            yield from shelf.facts(kind, context.session.step, self.approvals.latest_line)
        finder = Finder(context)
        for use in context.unfinished:
            if passage := finder.passage(use):
                for item in finder.find(passage, self.approvals):
                    yield item.fact(context.session.step, self.approvals.latest_line)

    def _finder(self, context: Context) -> Finder:
        """One for each fold, since it holds the fold's time limit. It is no part of the saved state."""
        if not self._finders or self._finders[0].context is not context:
            self._finders[:] = [Finder(context)]
        return self._finders[0]

    @cached_property
    def _finders(self) -> list[Finder]:
        return []
