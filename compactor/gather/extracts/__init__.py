"""Facts that a policy's own `[[extract]]` entries find."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from compactor.core.events import AgentText, UserText
from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.gather.extracts.approvals import MOST_HEARD, Approvals
from compactor.gather.extracts.finding import Finder
from compactor.gather.extracts.found import Shelf


@dataclass
class Extracts:
    KINDS: ClassVar[tuple[str, ...]] = ()
    SEES: ClassVar[tuple[type, ...]] = (UserText, AgentText, ToolUse)

    shelves: dict[str, Shelf] = field(default_factory=dict)  # by kind
    approvals: Approvals = field(default_factory=Approvals)

    def __post_init__(self) -> None:
        # Neither outlives a fold, so they are no part of the saved state.
        self._known_finder: Finder | None = None
        self._unheard: deque[tuple[UserText | AgentText, int]] = deque(maxlen=2 * MOST_HEARD + 1)

    def see(self, event: UserText | AgentText | ToolUse, context: Context) -> None:
        finder = self._finder(context)
        if not finder.entries:
            return
        if not isinstance(event, ToolUse):
            self._put_off(event, context.session.step)
        elif event.result is None or event.result.outcome in ("running", "awaiting"):
            return  # it stays among the unfinished calls
        if passage := finder.passage(event):
            self.catch_up(context)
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

    def _put_off(self, message: UserText | AgentText, step: int) -> None:
        """Approvals rest on the user's last few messages and the reply before each, so most are never looked at."""
        if isinstance(message, AgentText) and self._unheard and isinstance(self._unheard[-1][0], AgentText):
            self._unheard.pop()
        self._unheard.append((message, step))

    def catch_up(self, context: Context) -> None:
        for message, step in self._unheard:
            if isinstance(message, UserText):
                self.approvals.hear_user(message, step, context.redact, self._finder(context).verbs)
            else:
                self.approvals.hear_agent(message.text, self._finder(context).verbs)
        self._unheard.clear()

    def _finder(self, context: Context) -> Finder:
        """One for each fold, since it holds the fold's time limit."""
        if self._known_finder is None or self._known_finder.context is not context:
            self._known_finder = Finder(context)
        return self._known_finder
