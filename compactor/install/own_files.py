"""Files that are ours alone, in a folder from which the host loads whatever it finds."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from compactor.core.errors import CompactorError
from compactor.install.commands import hook_words
from compactor.install.protocol import Command
from compactor.install.receipts import Receipt

_SHIM_COMMAND = re.compile(r'^const \[program, \.\.\.args\] = (\[.*"hook", .*\])\r?$', re.MULTILINE)


@dataclass(frozen=True)
class OwnFile(ABC):
    path: Path
    events: ClassVar[tuple[str, ...]]

    @abstractmethod
    def content(self) -> str: ...

    @abstractmethod
    def commands(self, text: str) -> dict[str, Command]: ...

    def missing(self, text: str) -> list[str]:
        return [event for event in self.events if event not in self.commands(text)]

    def with_hook(self, text: str | None, receipt: Receipt) -> str:
        if text is not None and not self.commands(text):
            raise CompactorError(f"{self.path}: not written by compactor; move it away first")
        content = self.content()
        return content.replace("\n", "\r\n") if text and "\r\n" in text else content

    def without_hook(self, text: str, receipt: Receipt) -> str | None:
        return None if self.commands(text) else text


@dataclass(frozen=True)
class Shim(OwnFile):
    """JavaScript for a host that has no command hooks. It runs the hook with no shell between."""

    host: str
    source: Path
    events = ("compaction", "start")

    def content(self) -> str:
        line = f"const [program, ...args] = {json.dumps(hook_words(self.host))}"
        return _SHIM_COMMAND.sub(lambda _: line, self.source.read_text(encoding="utf-8"))

    def commands(self, text: str) -> dict[str, Command]:
        found = _SHIM_COMMAND.search(text)
        events = self.events if 'event: "start"' in text else ("compaction",)  # older shims have only that
        try:
            return {event: [str(word) for word in json.loads(found[1])] for event in events} if found else {}
        except ValueError:
            return {}
