"""Driving a reader over a transcript: detection, rewinds, and other files that belong to it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os.path import isfile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from compactor.errors import CompactorError
from compactor.events import Event, Restart, Setting, ToolCall
from compactor.reading.formats import MESSAGES, detect, reader_class
from compactor.reading.parsing import LineParser
from compactor.reading.protocol import Include, Reader, Record, Rewind, Signal, TextNotHeld, UnknownShape
from compactor.reading.records import Position, list_records, read_records
from compactor.reading.streams import rereadable
from compactor.reading.tools import is_work
from compactor.text import counted

Source = Path | bytes | Sequence[Any]

_RECORDS_TO_DETECT = 200
_MOST_ANCESTORS = 100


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
        self._stopped_cleanly = False  # time ran out between two records, with no rewind pending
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
        lost = f"the history before this file is left out: {self.position.lost_history}"
        return [f"{self.name}: {warning}"] * bool(skipped) + [f"{self.name}: {lost}"] * bool(self.position.lost_history)

    @property
    def can_go_on(self) -> bool:
        """Whether a later reading could start from `position`."""
        return not self.position.is_list and (not self.partial or self._stopped_cleanly)

    def go_on_from(self, format: str, position: Position, reader: Reader) -> None:
        self.format, self.position, self.reader = format, position, reader

    def events(self) -> Iterator[Event]:
        """The live events after `position`. After a rewind they start again, behind a `Restart`."""
        resumed = self.reader is not None
        signals = self._signals()
        for signal in signals:
            if isinstance(signal, Include):
                yield from self._included(signal)
                if self.partial:
                    return
            elif isinstance(signal, Rewind):
                rest = self._signals(restart=True) if resumed else chain([signal], signals)
                undone = _undone_lines([found for found in rest if isinstance(found, Rewind)])
                if not self.partial:  # with no time to start again, what was read is the best that there is
                    yield Restart(signal.line)
                    yield from self._live_events(self._signals(restart=True), undone)
                return
            else:
                yield signal
        self._stopped_cleanly = True

    def rest_alone(self) -> list[Event]:
        """The events after `position`, less the turns that are plainly undone. It never starts again."""
        signals = list(self._signals())
        undone = _undone_lines([signal for signal in signals if isinstance(signal, Rewind) and signal.to_line])
        return list(self._live_events(signals, undone))

    def _live_events(self, signals: Iterable[Signal], undone: set[int]) -> Iterator[Event]:
        for signal in signals:
            # Undoing a turn changes no folder, branch or mode back, and readers report only changes.
            lasts = isinstance(signal, Setting) and signal.name in ("cwd", "branch", "mode")
            if (lasts or signal.line not in undone) and not isinstance(signal, Rewind):
                yield from self._included(signal) if isinstance(signal, Include) else [signal]

    def _signals(self, restart: bool = False) -> Iterator[Signal]:
        if restart:
            self.position, self.reader = Position(line=self._first_line - 1), None
        parser = LineParser()
        records = self._records(parser)
        if self.reader is None:
            records = self._choose_reader(records)
        reader, part = self.reader, self._part
        if reader is None:
            return
        if fields := getattr(reader, "FIELDS", None):
            parser.keep_only(fields)
        for line, record in records:
            if part.until_offset is not None and self.position.offset > part.until_offset:
                return
            try:
                yield from reader.read(line, record)
            except TextNotHeld:
                yield Rewind(line, line)
            except UnknownShape as error:
                if self.position.is_list:
                    raise CompactorError(f"{self.name}[{line - self._first_line}]{error}") from None
                self.position.skipped += 1
            if part.until_id and part.until_id in (record.get("uuid"), record.get("id")):
                return
            if self.deadline and time.monotonic() > self.deadline:
                self.partial = True
                return

    def _records(self, parser: LineParser) -> Iterator[tuple[int, Record]]:
        if isinstance(self.source, Path):
            self.source = rereadable(self.source, self.name)
        if isinstance(self.source, Path | bytes):
            return read_records(self.source, self.name, self.position, parser)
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

    def _included(self, part: Include) -> list[Event]:
        """The other file's events, all placed at the line that names it. A lost file adds nothing."""
        if not isinstance(own_path := self.source, Path):
            return []
        chain_of_files = (*self._included_by, own_path)
        path = _find(part, own_path.parent, chain_of_files) if len(chain_of_files) < _MOST_ANCESTORS else None
        events: list[Event] = []
        try:
            if path is None:
                raise CompactorError(f"{part.glob} was not found")
            other = Transcript(path, deadline=self.deadline)
            other._included_by, other._part = chain_of_files, part
            for event in other.events():
                if isinstance(event, Restart):
                    events.clear()
                elif not part.edits_only or is_work(event):
                    events.append(_moved(event, part.line))
            self.partial |= other.partial
            lost = other.position.lost_history
        except CompactorError as error:
            lost = str(error)
        if not part.edits_only:
            self.position.lost_history = lost
        return events


def _find(part: Include, folder: Path, excluded: tuple[Path, ...]) -> Path | None:
    found: Iterator[Path] = folder.glob(part.glob) if "*" in part.glob else iter([folder / part.glob])
    if part.any_day and len((folder := folder.resolve()).parts) > 3 and "".join(folder.parts[-3:]).isdigit():
        found = chain(found, folder.parents[2].glob(f"*/*/*/{part.glob}"))
    return next((path for path in found if isfile(path) and path.resolve() not in map(Path.resolve, excluded)), None)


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
