"""A transcript as numbered JSON records: one on each line, a JSON document, or a list in memory."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, AnyStr

from compactor.core.errors import CompactorError
from compactor.system.files import open_text
from compactor.transcript.parsing import DAMAGED, LineParser, values_in
from compactor.transcript.protocol import Record

MOST_UNPACKED = 1 << 30
MOST_IN_MEMORY = 256 << 20
LONGEST_LINE = 64 << 20
MOST_LINES_WITHOUT_RECORD = 100_000
_MOST_UNREAD = 5
_LIST_KEYS = ("messages", "input", "contents", "history", "items")

Numbered = Iterator[tuple[int, Record]]
ReadLine = Callable[[int], bytes]  # the next line in UTF-8, cut at the given size


@dataclass
class Position:
    """How far a transcript has been read."""

    offset: int = 0  # in bytes of UTF-8; only JSON Lines have one
    line: int = 0
    skipped: int = 0  # lines that were not JSON records
    past_limits: list[str] = field(default_factory=list)  # why, where a limit was the cause
    unread: list[str] = field(default_factory=list)  # the first few kinds of item that a reader skipped
    is_seekable: bool = False  # it is JSON Lines in plain UTF-8, so `offset` is a place in the file itself
    is_mid_line: bool = False  # the last record had no newline after it yet
    is_torn: bool = False  # half a line follows, which its writer may still finish
    is_list: bool = False
    lost_history: str = ""  # why the file that this one continues could not be read
    rewinds: list[tuple[int, int]] = field(default_factory=list)  # those known so far, each a line and its `to_line`
    searched_to: int = 0  # the offset up to which they were looked for
    missed_rewind: int = 0  # the line of one that there was no time to follow, so the next reading must

    def skip(self, fault: str = DAMAGED) -> None:
        self.skipped += 1
        if fault not in (DAMAGED, *self.past_limits):
            self.past_limits.append(fault)

    def note_unread(self, what: str) -> None:
        if what not in self.unread and len(self.unread) < _MOST_UNREAD:
            self.unread.append(what)


def read_records(source: Path | bytes, name: str, position: Position, parser: LineParser) -> Numbered:
    """Yield the records after `position`, which follows along."""
    with open_text(source, name, MOST_UNPACKED, errors="replace") as stream:
        if not position.offset and _is_document(stream):
            stream.seek(0)
            yield from _document_records(read_whole(stream, name), name, position)
        else:
            yield from _line_records(_line_reader(stream, position), name, position, parser)


def read_whole(stream: IO[AnyStr], name: str) -> AnyStr:
    content = stream.read(MOST_IN_MEMORY + 1)
    if len(content) > MOST_IN_MEMORY:
        limit = f"{MOST_IN_MEMORY >> 20} MiB for a pipe or one JSON document"
        raise CompactorError(f"{name}: larger than the limit of {limit}; save it as a JSON Lines file")
    return content


def rereadable(path: Path, name: str) -> Path | bytes:
    """A pipe can be read only once, so its bytes are kept."""
    try:
        if path.is_file():
            return path
        with path.open("rb") as pipe:
            return read_whole(pipe, name)
    except OSError as error:
        raise CompactorError(f"{name}: {error.strerror or error}") from error


def list_records(items: Iterable[Any], name: str, position: Position) -> Numbered:
    """Number a caller's messages on from `position`. They may be an SDK's own objects."""
    position.is_list = True
    for index, item in enumerate(items):
        record = as_record(item)
        if not isinstance(record, dict):
            raise CompactorError(f"{name}[{index}]: expected a message with a role, got {type(item).__name__}")
        position.line += 1
        yield position.line, record


def as_record(value: Any, depth: int = 3) -> Any:
    """Plain data in place of an SDK's objects."""
    if isinstance(value, str) or not depth:
        return value
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {key: as_record(item, depth - 1) for key, item in value.items()}
    return [as_record(item, depth - 1) for item in value] if isinstance(value, list | tuple) else value


def _line_reader(stream: io.TextIOWrapper, position: Position) -> ReadLine:
    """Plain UTF-8 is read as bytes: that is faster, and can start at an offset."""
    if stream.encoding.startswith("utf-8") and stream.newlines != "\r" and isinstance(stream.buffer, io.BufferedReader):
        position.is_seekable = True
        stream.buffer.seek(position.offset)
        return stream.buffer.readline
    stream.seek(0)
    return _as_utf8(stream)


def _as_utf8(stream: IO[str]) -> ReadLine:
    return lambda size: stream.readline(size).encode()


def _line_records(readline: ReadLine, name: str, position: Position, parser: LineParser) -> Numbered:
    position.is_torn, last_record = False, position.line
    while raw := readline(LONGEST_LINE):
        is_ended = raw.endswith(b"\n")
        if len(raw) >= LONGEST_LINE and not is_ended:
            records, fault = list[Record](), f"a line is longer than the limit of {LONGEST_LINE >> 20} MiB"
            position.offset += _skip_line(readline)
            is_ended = True
        else:
            records, fault = parser.parse(raw)
        if not is_ended and (fault == DAMAGED or not (fault or records)):
            position.is_torn = bool(fault)
            return
        position.offset += len(raw)
        if not position.is_mid_line:
            position.line += 1
        position.is_mid_line = not is_ended
        if fault:
            position.skip(fault)
        for record in records:
            last_record = position.line
            yield last_record, record
        if position.line - last_record > MOST_LINES_WITHOUT_RECORD:
            raise CompactorError(f"{name}: not a transcript: {MOST_LINES_WITHOUT_RECORD:,} lines without a record")


def _skip_line(readline: ReadLine, most: float = float("inf")) -> int:
    """Pass over the rest of a line, and return its size in bytes."""
    size = 0
    while size < most and (rest := readline(1 << 20)):
        size += len(rest)
        if rest.endswith(b"\n"):
            break
    return size


def _is_document(stream: IO[str]) -> bool:
    """Whether the first lines open a JSON list, an object around one, or pretty-printed records."""
    first, *others = [*islice(filter(None, _line_starts(_as_utf8(stream))), 20)] or [b""]
    if not first.lstrip().startswith((b"[", b"{")):
        return False
    records, fault = LineParser().parse(first)
    if records and not fault:
        return bool(_listed(records[0]))
    whole_rows = [row for row in others if row.startswith(b'{"') and b"}" in row]
    if first.strip() == b"[" or any(row.endswith((b"},", b"}]")) for row in whole_rows):
        return True
    if whole_rows:
        return False  # only the first line is damaged
    return first.lstrip().startswith(b"[") or len(others) > 1 or bool(re.search(rb'"(messages|input)": ?\[', first))


def _line_starts(readline: ReadLine) -> Iterator[bytes]:
    for _ in range(1000):
        row = readline(1 << 20)
        yield row.rstrip()
        if not row.endswith(b"\n") and not 0 < _skip_line(readline, LONGEST_LINE) < LONGEST_LINE:
            return


def _listed(record: Record) -> list[Any]:
    """The messages that an object holds, unless it is a message itself."""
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
