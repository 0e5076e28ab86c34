"""Shell commands with an effect outside the work tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from compactor.facts import Fact
from compactor.gather.context import Context


@dataclass
class Writes:
    KINDS: ClassVar[tuple[str, ...]] = ("write",)
    SEES: ClassVar[tuple[type, ...]] = ()

    def see(self, event: object, context: Context) -> None:
        raise NotImplementedError

    def facts(self, context: Context) -> Iterable[Fact]:
        return ()
