"""A transcript as numbered JSON records: one on each line, a JSON document, or a list in memory."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json

from compactor.errors import CompactorError
from compactor.reading.protocol import Record
from compactor.reading.streams import open_utf8

LONGEST_LINE = 64 << 20
LARGEST_DOCUMENT = 256 << 20
DEEPEST = 200  # the limit of pydantic's parser
MOST_LINES_WITHOUT_RECORD = 100_000
_MOST_GLUED = 16
_LIST_KEYS = ("messages", "input")
_DECODER = json.JSONDecoder(strict=False)
_VISIBLE = re.compile(r"[^\s\0\ufeff]")

Numbered = Iterator[tuple[int, Record]]


@dataclass
class Position:
    """How far a transcript has been read. Only JSON Lines have an `offset`."""

    offset: int = 0
    line: int = 0
    skipped: int = 0  # lines that were not JSON records
    past_limits: list[str] = field(default_factory=list)  # why, where a limit was the cause
    is_mid_line: bool = False  # the last record had no newline after it yet
    is_torn: bool = False  # half a line follows, which its writer may still finish
    is_list: bool = False
    lost_history: str = ""  # why the file that this one continues could not be read

    def skip(self, past_limit: str = "") -> None:
        self.skipped += 1
        if past_limit and past_limit not in self.past_limits:
            self.past_limits.append(past_limit)


def read_records(source: Path | bytes, name: str, position: Position) -> Numbered:
    """Yield the records after `position`, which follows along."""
    with open_utf8(source, name, position.offset) as stream:
        start = b"" if position.offset else stream.read(1 << 16) + stream.readline(LONGEST_LINE)
        if _is_document(start):
            yield from _document_records(start + stream.read(LARGEST_DOCUMENT + 1 - len(start)), name, position)
            return
    del start
    with open_utf8(source, name, position.offset) as stream:
        yield from _line_records(stream, name, position)


def list_records(items: Iterable[Any], name: str, position: Position) -> Numbered:
    """Number a caller's messages on from `position`. They may be an SDK's own objects."""
    position.is_list = True
    for index, item in enumerate(items):
        record = _plain(item, 3)
        if not isinstance(record, dict):
            raise CompactorError(f"{name}[{index}]: expected a message with a role, got {type(item).__name__}")
        position.line += 1
        yield position.line, record


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, str) or not depth:
        return value
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: _plain(item, depth - 1) for key, item in value.items()}
    return [_plain(item, depth - 1) for item in value] if isinstance(value, list | tuple) else value


def _line_records(stream: IO[bytes], name: str, position: Position) -> Numbered:
    position.is_torn, last_record = False, position.line
    fault: str | None
    while raw := stream.readline(LONGEST_LINE):
        size, is_ended = len(raw), raw.endswith(b"\n")
        if size == LONGEST_LINE and not is_ended:
            records, fault, is_ended = list[Record](), f"a line is longer than the limit of {size >> 20} MiB", True
            size += _skip_line(stream)
        else:
            records, fault = _parse_line(raw)
        if not is_ended and (fault is not None or not records):
            position.is_torn = fault is not None
            return
        position.offset += size
        position.line += not position.is_mid_line
        position.is_mid_line = not is_ended
        if fault is not None:
            position.skip(fault)
        for record in records:
            last_record = position.line
            yield last_record, record
        if position.line - last_record > MOST_LINES_WITHOUT_RECORD:
            raise CompactorError(f"{name}: not a transcript: {MOST_LINES_WITHOUT_RECORD:,} lines without a record")


def _skip_line(stream: IO[bytes]) -> int:
    size = 0
    while rest := stream.readline(1 << 20):
        size += len(rest)
        if rest.endswith(b"\n"):
            break
    return size


def _parse_line(raw: bytes) -> tuple[list[Record], str | None]:
    """The line's records, and None if that was all of it; else the limit that it passed, or ""."""
    try:
        record = from_json(raw)
    except ValueError as error:
        if "recursion limit" in str(error):
            return [], f"a line is nested deeper than the limit of {DEEPEST}"
        return _salvage(raw.decode("utf-8", "replace"))
    return ([record], None) if isinstance(record, dict) else ([], "")


def _salvage(text: str) -> tuple[list[Record], str | None]:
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
    """A whole record that was appended to half of one. It must open as that one does, and end the line."""
    opening = re.compile(r'\{"\w+":').match(text, start)
    if opening is None:
        return []
    for found in islice(re.compile(rf"(?<![:,\[ ]){re.escape(opening[0])}").finditer(text, start + 1), _MOST_GLUED):
        try:
            return [_DECODER.decode(text[found.start() :])]
        except (ValueError, RecursionError):
            continue
    return []


def _is_document(start: bytes) -> bool:
    """Whether these first lines open a JSON list, an object around one, or pretty-printed records."""
    first, *others = start.removeprefix(codecs.BOM_UTF8).lstrip().split(b"\n", 50)
    if not first.startswith((b"[", b"{")):
        return False
    if records := _parse_line(first)[0]:
        return bool(_listed(records[0]))
    if first.strip() == b"[":
        return True
    if any(row.startswith(b"{") and row.rstrip().endswith(b"}") for row in others):
        return False  # only the first line is damaged
    return first.startswith(b"[") or len(others) > 1 or any(f'"{key}"'.encode() in first[:500] for key in _LIST_KEYS)


def _listed(record: Record) -> list[Any]:
    """The messages that an object holds, if it is no message itself."""
    if "role" in record or "type" in record:
        return []
    return next((record[key] for key in _LIST_KEYS if isinstance(record.get(key), list)), [])


def _document_records(raw: bytes, name: str, position: Position) -> Numbered:
    """A document is parsed whole each time. What lies around its messages is record 0."""
    if len(raw) > LARGEST_DOCUMENT:
        raise CompactorError(f"{name}: a JSON document over the limit of {LARGEST_DOCUMENT >> 20} MiB; use JSON Lines")
    done, position.line, position.skipped = position.line, 0, 0
    for value in _values(raw.decode("utf-8", "replace"), name, position):
        records: Iterable[tuple[int, Record]]
        if isinstance(value, list):
            records = list_records(value, name, position)
        elif listed := _listed(value):
            position.is_list = True
            around = {key: item for key, item in value.items() if item is not listed}
            records = chain([(0, around)], list_records(listed, name, position))
        else:
            position.line += 1
            records = [(position.line, value)]
        yield from ((line, record) for line, record in records if line > done or not done)


def _values(text: str, name: str, position: Position) -> Iterator[list[Any] | Record]:
    end = 0
    while start := _VISIBLE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            following = text.find("\n{", start.end()) if start[0] == "{" or end else -1
            if (not end and following < 0) or position.skipped > 100:
                cause = f"nested deeper than the limit of {DEEPEST}" if isinstance(error, RecursionError) else error
                raise CompactorError(f"{name}: not a transcript: invalid JSON: {cause}") from None
            value, end = None, following if following > 0 else len(text)
        if isinstance(value, list | dict):
            yield value
        else:
            position.skip()
