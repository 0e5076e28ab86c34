"""Driving a reader over a transcript: detection, rewinds, and other files that belong to it."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, islice
from os.path import isfile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from compactor.core.errors import CompactorError
from compactor.core.events import Event, Restart, Setting, ToolCall
from compactor.text.strings import counted
from compactor.transcript.fields import string
from compactor.transcript.parsing import LineParser
from compactor.transcript.protocol import (
    Include,
    InvalidMessage,
    Output,
    Reader,
    Readers,
    Record,
    RefusedFormat,
    Rewind,
    Skipped,
    TextNotSaved,
)
from compactor.transcript.records import Numbered, Position, list_records, read_records, rereadable
from compactor.transcript.tools import is_work

Source = Path | bytes | Sequence[Any]

MESSAGES = "messages"  # the format of a plain list of messages, which belongs to no host

_RECORDS_TO_DETECT = 200
_MOST_ANCESTORS = 100
_SECONDS_TO_START_OVER = 1  # the search for rewinds leaves this much of the time


class Transcript:
    """One reading of a file, of its bytes, or of records that are already in memory."""

    def __init__(self, source: Source, readers: Readers, name: str = "", *, deadline: float | None = None) -> None:
        self.source = source
        self.readers = readers
        self.name = name or (str(source) if isinstance(source, Path) else "messages")
        self.deadline = deadline  # by time.monotonic()
        self.format = ""
        self.position = Position()
        self.reader: Reader | None = None
        self.partial = False
        self._is_mid_record = False  # time ran out inside a file that the last record includes
        self._first_line = 1
        self._included_by: tuple[Path, ...] = ()
        self._part = Include(0, "")  # how much of this file is wanted, if another includes it

    @property
    def checkpoint(self) -> str:
        return (self.reader and self.reader.checkpoint) or f"line-{self.position.line}"

    @property
    def warnings(self) -> list[str]:
        position, warnings = self.position, []
        if skipped := position.skipped + (1 if position.is_torn else 0):
            warnings.append("; ".join([f"skipped {counted(skipped, 'unreadable line')}", *position.past_limits]))
        if position.unread:
            warnings.append(f"skipped what it cannot read: {', '.join(position.unread)}")
        if position.lost_history:
            warnings.append(f"the history before this file is left out: {position.lost_history}")
        return [f"{self.name}: {warning}" for warning in warnings]

    @property
    def can_go_on(self) -> bool:
        """Whether a later reading could start from `position`."""
        return self.position.is_seekable and not self._is_mid_record

    def reader_class(self, format: str) -> type[Reader]:
        if format != MESSAGES:
            return self.readers[format]()
        from compactor.transcript import messages

        return messages.Reader

    def go_on_from(self, format: str, position: Position, reader: Reader) -> None:
        self.format, self.position, self.reader = format, position, reader

    def events(self) -> Iterator[Event]:
        """The live events after `position`. After a rewind they start again, behind a `Restart`."""
        is_resumed = self.reader is not None
        missed = self.position.missed_rewind
        outputs = iter([Rewind(missed, missed)]) if missed else self._outputs()
        while rewind := (yield from self._live_events(outputs)):
            if not self._find_rewinds(rewind, None if is_resumed else outputs):
                self.partial, self.position.missed_rewind = True, rewind.line  # no time is left to start over
                return
            self._start_over()
            yield Restart(rewind.line)
            is_resumed, outputs = False, self._outputs()

    def remaining_events(self) -> list[Event]:
        """The events after `position`, without the turns that they show to be undone. It never starts over."""
        outputs = list(self._outputs())
        self.position.rewinds = [(o.line, o.to_line) for o in outputs if isinstance(o, Rewind) and o.to_line]
        return list(self._live_events(output for output in outputs if not isinstance(output, Rewind)))

    def _live_events(self, outputs: Iterable[Output]) -> Generator[Event, None, Rewind | None]:
        """Up to the first rewind that is not known yet, which is returned."""
        known = set(self.position.rewinds)
        undone = _undone_lines(self.position.rewinds)
        for output in outputs:
            if not isinstance(output, (Include, Rewind, Skipped)):
                if output.line not in undone or _outlasts_rewinds(output):
                    yield output
            elif isinstance(output, Rewind):
                if (output.line, output.to_line) not in known:
                    return output
            elif isinstance(output, Skipped):
                self.position.note_unread(output.what)
            elif output.line not in undone:
                yield from self._in_time(self._included(output))
        return None

    def _find_rewinds(self, first: Rewind, rest: Iterable[Output] | None) -> bool:
        """Find all rewinds in one pass, so that the events start over only once. False if there is no time for that.

        `rest` is what follows `first`. It is None for a restored reader, and the search then starts at the top.
        """
        if self._is_late(by=_SECONDS_TO_START_OVER):
            return False
        before, found = (self.position, self.reader), set(self.position.rewinds)
        if rest is None:
            self._start_over()
        for output in self._outputs() if rest is None else chain([first], rest):
            if isinstance(output, Rewind):
                found.add((output.line, output.to_line))
            if self._is_late(by=_SECONDS_TO_START_OVER):
                break
        if self.position.line < first.line:
            self.position, self.reader = before
            return False
        self.position.rewinds = sorted(found)
        self.position.searched_to = max(self.position.searched_to, self.position.offset)
        return True

    def _start_over(self) -> None:
        old = self.position
        self.position = Position(line=self._first_line - 1, rewinds=old.rewinds, searched_to=old.searched_to)
        self.reader, self.partial = None, False

    def _is_late(self, by: float = 0) -> bool:
        return self.deadline is not None and time.monotonic() + by > self.deadline

    def _in_time(self, events: list[Event]) -> Iterator[Event]:
        for event in events:
            if self._is_late():
                self.partial = self._is_mid_record = True
                return
            yield event

    def _outputs(self) -> Iterator[Output]:
        parser = LineParser()
        records = self._records(parser)
        if self.reader is None:
            self.reader, records = self._choose_reader(records)
        reader, part = self.reader, self._part
        parser.expect(getattr(reader, "SHAPE", Record))
        for line, record in records:
            if part.until_offset is not None and self.position.offset > part.until_offset:
                return
            try:
                outputs = reader.read(line, record)
                if part.edits_only and _is_of_other_run(record, part):
                    deque(outputs, maxlen=0)  # the reader must still follow the file
                else:
                    yield from outputs
            except TextNotSaved:
                yield Rewind(line, line)  # it undoes nothing, and makes the reading start over
            except InvalidMessage as error:
                self._skip_or_refuse(line, error)
            if part.until_id and part.until_id in (record.get("uuid"), record.get("id")):
                return
            if self.deadline and self._is_late():
                self.partial = True
                return

    def _skip_or_refuse(self, line: int, error: InvalidMessage) -> None:
        """A caller can correct a list of messages, so there a bad one is an error."""
        if isinstance(error, RefusedFormat):
            raise CompactorError(f"{self.name}{error}") from None
        if self.position.is_list:
            raise CompactorError(f"{self.name}[{line - self._first_line}]{error}") from None
        self.position.skip()

    def _records(self, parser: LineParser) -> Numbered:
        if isinstance(self.source, Path):
            self.source = rereadable(self.source, self.name)
        if isinstance(self.source, Path | bytes):
            return read_records(self.source, self.name, self.position, parser)
        self._first_line = self.position.line + 1
        return list_records(self.source, self.name, self.position)

    def _choose_reader(self, records: Numbered) -> tuple[Reader, Numbered]:
        """The reader, and all the records again, since detection uses up the first ones."""
        seen = []
        for line, record in islice(records, _RECORDS_TO_DETECT):
            seen.append((line, record))
            matching = (name for name in [*self.readers, MESSAGES] if self.reader_class(name).recognises(record))
            self.format = self.format or next(matching, "")
            if self.format:
                break
        if not self.format and self._is_list_of_messages(seen):
            self.format = MESSAGES  # its reader says what is wrong with the list
        if not self.format:
            cause = "no record is in a known format" if seen else "it holds no JSON records"
            raise CompactorError(f"{self.name}: not a transcript: {'; '.join([cause, *self.position.past_limits])}")
        return self.reader_class(self.format)(), chain(seen, records)

    def _is_list_of_messages(self, unknown: list[tuple[int, dict[str, Any]]]) -> bool:
        """Items of unknown types are only skipped, so a whole list of them would pass for an empty conversation."""
        if not self.position.is_list:
            return False
        if not unknown:
            return not isinstance(self.source, Path | bytes)
        return self._first_line > 1 or any(line and "type" not in record for line, record in unknown)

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
            other = Transcript(path, self.readers, deadline=self.deadline)
            other._included_by, other._part = chain_of_files, part
            for event in other.events():
                if isinstance(event, Restart):
                    events.clear()
                elif not part.edits_only or is_work(event):
                    events.append(_moved(event, part.line))
            if other.partial:
                self.partial = self._is_mid_record = True
            lost = other.position.lost_history
        except CompactorError as error:
            lost = str(error)
        if not part.edits_only:
            self.position.lost_history = lost
        return events


def _find(part: Include, folder: Path, excluded: tuple[Path, ...]) -> Path | None:
    found: Iterator[Path] = folder.glob(part.glob) if "*" in part.glob else iter([folder / part.glob])
    if part.day_tree:
        found = chain(found, _in_other_folders(part, folder.resolve()))
    return next((path for path in found if isfile(path) and path.resolve() not in map(Path.resolve, excluded)), None)


def _in_other_folders(part: Include, folder: Path) -> Iterator[Path]:
    if folder.name == part.archive:
        tree = folder.with_name(part.day_tree)
    elif len(folder.parts) > 3 and "".join(folder.parts[-3:]).isdigit():
        tree = folder.parents[2]
    else:
        return
    yield from tree.glob(f"*/*/*/{part.glob}")
    yield from (tree.parent / part.archive).glob(part.glob)


def _is_of_other_run(record: dict[str, Any], part: Include) -> bool:
    stamp = string(record.get("timestamp"))
    return bool(stamp) and (stamp <= part.after_time or stamp > (part.until_time or stamp))


def _moved(event: Event, line: int) -> Event:
    if isinstance(event, ToolCall):
        return replace(event, line=line, effects=[replace(effect, line=line) for effect in event.effects])
    return replace(event, line=line)


def _outlasts_rewinds(event: Event) -> bool:
    """Undoing a turn changes no folder, branch or mode back, and readers report only changes."""
    return isinstance(event, Setting) and event.name in ("cwd", "branch", "mode")


def _undone_lines(rewinds: list[tuple[int, int]]) -> set[int]:
    """Walk back from the end, since a later rewind can undo an earlier one."""
    undone: set[int] = set()
    for line, to_line in reversed(rewinds):
        if line not in undone:
            undone.update(range(to_line + 1, line))
    return undone
