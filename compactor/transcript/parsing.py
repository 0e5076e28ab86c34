"""Parsing JSON that a crash or an editor has damaged, so that every whole record is kept.

msgspec parses intact lines, because it is twice as fast. The standard parser is more lenient, and does the rest.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from compactor.core.errors import CompactorError
from compactor.transcript.protocol import Record

_MOST_TRIES = 16
_DECODER = json.JSONDecoder(strict=False)
_VISIBLE = re.compile(r"[^\s\0\ufeff\x1a]")  # joining files, or a crash, leaves the others between records
_MISPLACED_OBJECT = r'(?<![:,\[])(?<![:,] )\{"[$\w]{1,40}":'  # where no value of valid JSON can start

DAMAGED = "damaged"
TOO_DEEP = "a line is nested too deeply"


class LineParser:
    """Its reader is not known until some lines have been parsed, so the shape comes later."""

    def __init__(self) -> None:
        self.expect(Record)

    def expect(self, shape: Any) -> None:
        """Fields that `shape` does not name are skipped from now on. A record that does not fit it is kept whole."""
        self._decoder = msgspec.json.Decoder(shape)

    def parse(self, raw: bytes) -> tuple[list[Record], str]:
        """The line's records, and its fault if any of it is lost."""
        try:
            return [self._decoder.decode(raw)], ""
        except RecursionError:
            return [], TOO_DEEP
        except ValueError:
            return _salvage(raw.decode(errors="replace"))


def _salvage(text: str) -> tuple[list[Record], str]:
    """This accepts any shape, lone surrogates, control characters, and several records on one line."""
    records: list[Record] = []
    end = 0
    while start := _VISIBLE.search(text, end):
        try:
            record, end = _DECODER.raw_decode(text, start.start())
        except RecursionError:
            return records, TOO_DEEP
        except ValueError:
            return records + _after_tear(text, start.start()), DAMAGED
        if not isinstance(record, dict):
            return records, DAMAGED
        records.append(record)
    return records, DAMAGED if "\0" in text and not records else ""


def _after_tear(text: str, start: int) -> list[Record]:
    """A whole record that was appended to half of one, and ends the line."""
    for found in islice(re.compile(_MISPLACED_OBJECT).finditer(text, start + 1), _MOST_TRIES):
        try:
            return [_DECODER.decode(text[found.start() :])]
        except (ValueError, RecursionError):
            continue
    return []


def values_in(text: str, name: str) -> Iterator[list[Any] | Record | None]:
    """The values of a pretty-printed file, with None for each that is damaged or holds no records."""
    end = faults = 0
    while start := _VISIBLE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            following = text.find("\n{", start.end()) if start[0] == "{" or end else -1
            faults += 1
            if (not end and following < 0) or faults > _MOST_TRIES:
                cause = "nested too deeply" if isinstance(error, RecursionError) else error
                raise CompactorError(f"{name}: not a transcript: invalid JSON: {cause}") from None
            value, end = None, following if following > 0 else len(text)
        yield value if isinstance(value, list | dict) else None
