"""What a reader remembers between records. It is saved between reads, so it is small and holds no text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar
from zlib import crc32

from compactor.core.events import Setting
from compactor.transcript.protocol import TextNotSaved

Value = TypeVar("Value")


def remember(recent: dict[str, Value], key: str, value: Value, most: int = 256) -> None:
    """Add an entry, and forget the oldest beyond `most`."""
    recent[key] = value
    if len(recent) > most:
        del recent[next(iter(recent))]


def fingerprint(text: str) -> str:
    return f"{len(text)}-{crc32(text.encode(errors='replace')):x}"


@dataclass
class PendingText:
    """Text that a later record needs, such as a question until its answer comes. Only the keys are saved."""

    keys: dict[str, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._texts: dict[str, str] = {}

    def __contains__(self, key: str) -> bool:
        return key in self.keys

    def put(self, key: str, text: str) -> None:
        remember(self.keys, key, True, 32)
        self._texts = {kept: self._texts[kept] for kept in self.keys if kept in self._texts} | {key: text}

    def take(self, key: str) -> str:
        if key not in self._texts:
            raise TextNotSaved
        del self.keys[key]
        return self._texts.pop(key)

    def drop(self, key: str) -> None:
        self.keys.pop(key, None)
        self._texts.pop(key, None)


@dataclass
class Settings:
    """Hosts repeat their settings on many records. Only a change is an event."""

    seen: dict[str, str] = field(default_factory=dict)

    def change(self, line: int, name: Literal["cwd", "branch", "mode"], value: Any) -> Iterator[Setting]:
        if not isinstance(value, str) or (name != "mode" and value in ("", "HEAD")):
            return
        if name == "mode" and value != "plan":
            value = ""
        mark = value and fingerprint(value)
        if mark != self.seen.get(name, ""):
            self.seen[name] = mark
            yield Setting(line, name, value)
