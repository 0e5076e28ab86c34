"""The most text that a host passes on whole."""

from typing import Literal, NamedTuple


class Cap(NamedTuple):
    size: int
    unit: Literal["bytes", "utf-16"]

    def holds(self, text: str) -> bool:
        size = len(text.encode()) if self.unit == "bytes" else len(text.encode("utf-16-le")) // 2
        return size <= self.size
