"""A transcript as numbered JSON records: one on each line, a JSON document, or a list in memory."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from math import inf
from pathlib import Path
from typing import IO, Any

from compactor.core.errors import CompactorError
from compactor.transcript.parsing import LineParser, parse_line, values_in
from compactor.transcript.protocol import Record
from compactor.transcript.streams import open_utf8, read_whole

LONGEST_LINE = 64 << 20
MOST_LINES_WITHOUT_RECORD = 100_000
_LIST_KEYS = ("messages", "input")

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
    rewinds: list[tuple[int, int]] = field(default_factory=list)  # those known so far, each a line and its `to_line`
    searched_to: int = 0  # the offset up to which they were looked for
    missed_rewind: int = 0  # the line of one that there was no time to follow, so the next reading must

    def skip(self, past_limit: str = "") -> None:
        self.skipped += 1
        if past_limit and past_limit not in self.past_limits:
            self.past_limits.append(past_limit)


def read_records(source: Path | bytes, name: str, position: Position, parser: LineParser) -> Numbered:
    """Yield the records after `position`, which follows along."""
    if not position.offset:
        with open_utf8(source, name) as stream:
            is_document = _is_document(stream)
    with open_utf8(source, name, position.offset) as stream:
        if not position.offset and is_document:
            yield from _document_records(read_whole(stream, name).decode("utf-8", "replace"), name, position)
        else:
            yield from _line_records(stream, name, position, parser)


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


def _line_records(stream: IO[bytes], name: str, position: Position, parser: LineParser) -> Numbered:
    position.is_torn, last_record = False, position.line
    fault: str | None
    while raw := stream.readline(LONGEST_LINE):
        size, is_ended = len(raw), raw.endswith(b"\n")
        if size == LONGEST_LINE and not is_ended:
            records, fault, is_ended = list[Record](), f"a line is longer than the limit of {size >> 20} MiB", True
            size += _skip_line(stream)
        else:
            records, fault = parser.parse(raw)
        if not is_ended and (fault == "" or not (fault or records)):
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


def _skip_line(stream: IO[bytes], most: float = inf) -> int:
    size = 0
    while size < most and (rest := stream.readline(1 << 20)):
        size += len(rest)
        if rest.endswith(b"\n"):
            break
    return size


def _is_document(stream: IO[bytes]) -> bool:
    """Whether the first lines open a JSON list, an object around one, or pretty-printed records."""
    first, *others = [*islice(filter(None, _line_starts(stream)), 20)] or [b""]
    if not first.lstrip().startswith((b"[", b"{")):
        return False
    if (parsed := parse_line(first))[0] and parsed[1] is None:
        return bool(_listed(parsed[0][0]))
    whole_rows = [row for row in others if row.startswith(b'{"') and b"}" in row]
    if first.strip() == b"[" or any(row.endswith((b"},", b"}]")) for row in whole_rows):
        return True
    if whole_rows:
        return False  # only the first line is damaged
    return first.lstrip().startswith(b"[") or len(others) > 1 or bool(re.search(rb'"(messages|input)": ?\[', first))


def _line_starts(stream: IO[bytes]) -> Iterator[bytes]:
    for _ in range(1000):
        row = stream.readline(1 << 20)
        yield row.removeprefix(codecs.BOM_UTF8).rstrip()
        if not row.endswith(b"\n") and not 0 < _skip_line(stream, LONGEST_LINE) < LONGEST_LINE:
            return


def _listed(record: Record) -> list[Any]:
    """The messages that an object holds, if it is no message itself."""
    if "role" in record or "type" in record:
        return []
    return next((record[key] for key in _LIST_KEYS if isinstance(record.get(key), list)), [])


def _document_records(text: str, name: str, position: Position) -> Numbered:
    """A document is parsed whole each time. What lies around its messages is record 0."""
    done, position.line, position.skipped = position.line, 0, 0
    for value in values_in(text, name):
        records: Iterable[tuple[int, Record]]
        if value is None:
            position.skip()
            continue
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
