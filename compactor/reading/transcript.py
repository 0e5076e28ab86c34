"""Driving a reader over a transcript: detection, rewinds, and other files that belong to it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from compactor.errors import CompactorError
from compactor.events import Event, FileTouch, Restart, ToolCall, ToolResult
from compactor.reading.formats import MESSAGES, detect, reader_class
from compactor.reading.protocol import Include, Reader, Record, Rewind, Signal, UnknownShape
from compactor.reading.records import Position, list_records, read_records
from compactor.text import counted

Source = Path | bytes | Sequence[Any]

_RECORDS_TO_DETECT = 200


class Transcript:
    """One reading of a file, of its bytes, or of records that are already in memory."""

    def __init__(self, source: Source, name: str = "", *, deadline: float | None = None) -> None:
        self.source = source
        self.name = name or (str(source) if isinstance(source, Path) else "messages")
        self.deadline = deadline  # by time.monotonic()
        self.format = ""
        self.position = Position()
        self.reader: Reader | None = None
        self.partial = False
        self._first_line = 1
        self._included_by: tuple[Path, ...] = ()
        self._part = Include(0, "")

    @property
    def checkpoint(self) -> str:
        return (self.reader and self.reader.checkpoint) or f"line-{self.position.line}"

    @property
    def warnings(self) -> list[str]:
        skipped = self.position.skipped + self.position.is_torn
        warning = "; ".join([f"skipped {counted(skipped, 'unreadable line')}", *self.position.past_limits])
        return [f"{self.name}: {warning}"] if skipped else []

    def events(self) -> Iterator[Event]:
        """The live events after `position`. After a rewind they start again, behind a `Restart`."""
        resumed = self.position.line > 0
        signals = self._signals()
        for signal in signals:
            if isinstance(signal, Rewind):
                yield Restart(signal.line)
                rest = self._signals(restart=True) if resumed else chain([signal], signals)
                undone = _undone_lines([found for found in rest if isinstance(found, Rewind)])
                for live in self._signals(restart=True):
                    if live.line not in undone and not isinstance(live, Rewind):
                        yield from self._expand(live)
                return
            yield from self._expand(signal)

    def _signals(self, restart: bool = False) -> Iterator[Signal]:
        if restart:
            self.position, self.reader = Position(), None
        records = self._records()
        if self.reader is None:
            records = self._choose_reader(records)
        reader, part = self.reader, self._part
        if reader is None:
            return
        for line, record in records:
            if part.until_offset is not None and self.position.offset > part.until_offset:
                return
            try:
                yield from reader.read(line, record)
            except UnknownShape as error:
                if self.position.is_list:
                    raise CompactorError(f"{self.name}[{line - self._first_line}]{error}") from None
                self.position.skipped += 1
            if part.until_id and part.until_id in (record.get("uuid"), record.get("id")):
                return
            if self.deadline and time.monotonic() > self.deadline:
                self.partial = True
                return

    def _records(self) -> Iterator[tuple[int, Record]]:
        if isinstance(self.source, Path | bytes):
            return read_records(self.source, self.name, self.position)
        self._first_line = self.position.line + 1
        return list_records(self.source, self.name, self.position)

    def _choose_reader(self, records: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
        seen = []
        for line, record in islice(records, _RECORDS_TO_DETECT):
            seen.append((line, record))
            self.format = self.format or detect(record) or ""
            if self.format:
                break
        if not self.format and self.position.is_list and (seen or not isinstance(self.source, Path | bytes)):
            self.format = MESSAGES  # its reader says what is wrong with the list
        if not self.format:
            cause = "no record is in a known format" if seen else "it holds no JSON records"
            raise CompactorError(f"{self.name}: not a transcript: {'; '.join([cause, *self.position.past_limits])}")
        self.reader = reader_class(self.format)()
        return chain(seen, records)

    def _expand(self, signal: Event | Include) -> Iterator[Event]:
        if not isinstance(signal, Include):
            yield signal
        elif isinstance(self.source, Path):
            yield from self._included(signal, self.source)

    def _included(self, part: Include, own_path: Path) -> list[Event]:
        """The other file's events, all placed at the line that names it. A lost file adds nothing."""
        path = min(own_path.parent.glob(part.glob), default=None)
        if path is None or path.resolve() in (*self._included_by, own_path.resolve()):
            return []
        other = Transcript(path, deadline=self.deadline)
        other._included_by, other._part = (*self._included_by, own_path.resolve()), part
        events: list[Event] = []
        try:
            for event in other.events():
                if isinstance(event, Restart):
                    events.clear()
                elif not part.edits_only or is_work(event):
                    events.append(_moved(event, part.line))
        except CompactorError:
            return []
        self.partial |= other.partial
        return events


def is_work(event: Event) -> bool:
    """What a subagent did, as opposed to what it was told or said."""
    if isinstance(event, ToolCall):
        return all(isinstance(effect, FileTouch) and effect.how != "read" for effect in event.effects)
    return isinstance(event, ToolResult | FileTouch)


def _moved(event: Event, line: int) -> Event:
    if isinstance(event, ToolCall):
        return replace(event, line=line, effects=[replace(effect, line=line) for effect in event.effects])
    return replace(event, line=line)


def _undone_lines(rewinds: list[Rewind]) -> set[int]:
    """Walk back from the end, since a later rewind can undo an earlier one."""
    undone: set[int] = set()
    for rewind in reversed(rewinds):
        if rewind.line not in undone:
            undone.update(range(rewind.to_line + 1, rewind.line))
    return undone
