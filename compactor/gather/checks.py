"""Test, build and lint commands: those that still fail, and the latest outcome of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from compactor.facts import Fact
from compactor.gather.context import Context


@dataclass
class Checks:
    KINDS: ClassVar[tuple[str, ...]] = ("failure", "check")
    SEES: ClassVar[tuple[type, ...]] = ()

    def see(self, event: object, context: Context) -> None:
        raise NotImplementedError

    def facts(self, context: Context) -> Iterable[Fact]:
        return ()
