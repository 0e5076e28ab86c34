"""Running the policy's entries over each message and call, and holding what they find."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec import Struct

from compactor.core.events import AgentText, UserText
from compactor.core.facts import Fact
from compactor.gather.calls import ToolUse
from compactor.gather.context import Context
from compactor.gather.extracts.extractor import Extractor
from compactor.gather.extracts.items import Items, item_fact

_MOST_QUOTED = 4


class Extracts(Struct, dict=True):
    KINDS: ClassVar[tuple[str, ...]] = ()
    SEES: ClassVar[tuple[type, ...]] = (UserText, AgentText, ToolUse)

    by_kind: dict[str, Items] = {}
    last_user_line: int = 0
    quoted_lines: list[int] = []  # of the latest approvals; each is quoted once, beside the first call that it covered

    def __post_init__(self) -> None:
        self._extractor: Extractor | None = None  # one for each fold, since it holds the fold's time limit

    def see(self, event: UserText | AgentText | ToolUse, context: Context) -> None:
        if self._extractor is None or self._extractor.context is not context:
            self._extractor = Extractor(context)
        extractor = self._extractor
        if isinstance(event, UserText):
            self.last_user_line = event.line
        if isinstance(event, ToolUse) and (event.result is None or event.result.outcome in ("running", "awaiting")):
            return  # it stays among the unfinished calls
        if passage := extractor.passage(event):
            new = extractor.extract(passage, self.quoted_lines)
            for items in self.by_kind.values():
                extractor.close(passage, {item.kind for item in new}, items)
            for item in new:
                self.by_kind.setdefault(item.kind, Items()).add(item, extractor.room)
                if item.approval and item.approval.line:
                    self.quoted_lines = [*self.quoted_lines, item.approval.line][-_MOST_QUOTED:]

    def facts(self, context: Context) -> Iterator[Fact]:
        for kind, items in self.by_kind.items():
            yield from items.facts(kind, context.session.step, self.last_user_line)
        extractor = Extractor(context)
        for use in context.unfinished:
            if passage := extractor.passage(use):
                for item in extractor.extract(passage, self.quoted_lines):
                    yield item_fact(item, context.session.step, self.last_user_line)
