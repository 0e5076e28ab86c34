"""Where and how the agent works."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from compactor.facts import Fact
from compactor.gather.context import Context


@dataclass
class Workspace:
    KINDS: ClassVar[tuple[str, ...]] = ("workspace",)
    SEES: ClassVar[tuple[type, ...]] = ()

    def see(self, event: object, context: Context) -> None:
        raise NotImplementedError

    def facts(self, context: Context) -> Iterable[Fact]:
        return ()
