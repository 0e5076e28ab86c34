"""The user's latest request."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from compactor.events import UserText
from compactor.facts import Fact
from compactor.gather.context import Context


@dataclass
class Conversation:
    KINDS: ClassVar[tuple[str, ...]] = ("goal",)
    SEES: ClassVar[tuple[type, ...]] = (UserText,)

    latest: str = ""
    line: int = 0

    def see(self, event: UserText, context: Context) -> None:
        self.latest, self.line = context.redact.keep(event.text, 300), event.line

    def facts(self, context: Context) -> Iterator[Fact]:
        if self.latest:
            yield Fact("goal", self.latest, "user", self.line, self.latest, 1, label="Latest", quoted=True)
