"""JSON as crashes and editors leave it: whatever is whole is kept."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec.json import Decoder
from pydantic_core import from_json

from compactor.core.errors import CompactorError
from compactor.transcript.protocol import Record

DEEPEST = 200  # the limit of pydantic's parser
_MOST_TRIES = 16
_DECODER = json.JSONDecoder(strict=False)
_VISIBLE = re.compile(r"[^\s\0\ufeff\x1a]")
_MISPLACED_OBJECT = r'(?<![:,\[])(?<![:,] )\{"[$\w]{1,40}":'  # where no value of valid JSON can start

Parsed = tuple[list[Record], str | None]  # with None if that was the whole line; else the limit that it passed, or ""


class LineParser:
    def __init__(self) -> None:
        self._skim: Callable[[bytes], Record] | None = None

    def keep_only(self, shape: type) -> None:
        """From now on, a line that fits this Struct is given as one. Passing over other fields is fast."""
        self._skim = Decoder(shape).decode

    def parse(self, raw: bytes) -> Parsed:
        try:
            return ([self._skim(raw)], None) if self._skim else parse_line(raw)
        except (ValueError, RecursionError):  # it is damaged, or a field has changed its type
            return parse_line(raw)


def parse_line(raw: bytes) -> Parsed:
    try:
        record = from_json(raw, cache_strings="keys")
    except ValueError as error:
        if "recursion limit" in str(error):
            return [], f"a line is nested deeper than the limit of {DEEPEST}"
        return _salvage(raw.decode("utf-8", "replace"))
    return ([record], None) if isinstance(record, dict) else ([], "")


def _salvage(text: str) -> Parsed:
    """The standard parser takes lone surrogates and control characters, and can stop between glued records."""
    records: list[Record] = []
    end = 0
    while start := _VISIBLE.search(text, end):
        try:
            record, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            return records + _after_tear(text, start.start()), ""
        if not isinstance(record, dict):
            return records, ""
        records.append(record)
    return records, None if records or "\0" not in text else ""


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
                cause = f"nested deeper than the limit of {DEEPEST}" if isinstance(error, RecursionError) else error
                raise CompactorError(f"{name}: not a transcript: invalid JSON: {cause}") from None
            value, end = None, following if following > 0 else len(text)
        yield value if isinstance(value, list | dict) else None
