"""Reading only the tail of a long transcript, when there is no time for the rest."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from compactor.core.errors import CompactorError
from compactor.core.events import AgentText, Event, UserText
from compactor.transcript.records import Position
from compactor.transcript.transcript import Transcript

TAIL = 4 << 20  # bytes
_SECONDS = 0.3  # each for finding the tail, for reading it, and for gathering it
_LAST_EVENTS = 50


def newest_events(transcript: Transcript) -> Iterable[Event]:
    """The end of a file whose reading ran out of time. The transcript stays where it stopped."""
    if not isinstance(transcript.source, Path) or not transcript.position.is_seekable or transcript.reader is None:
        return []
    with suppress(OSError, CompactorError):
        start = _start_of_tail(transcript.source, transcript.position)
        gap = [_gap(start.line)] if start.offset > transcript.position.offset else []
        tail = Transcript(transcript.source, transcript.readers, deadline=time.monotonic() + _SECONDS)
        tail.go_on_from(transcript.format, start, deepcopy(transcript.reader))
        return _within_deadline([*gap, *tail.remaining_events()])
    return []


def _within_deadline(events: list[Event]) -> Iterator[Event]:
    """If gathering even these takes too long, skip to the user's last message and the last few events."""
    deadline = time.monotonic() + _SECONDS
    for done, event in enumerate(events):
        if time.monotonic() > deadline:
            spoke = max((at for at, said in enumerate(events) if at >= done and isinstance(said, UserText)), default=-1)
            if spoke >= 0:
                yield _gap(event.line)
                yield events[spoke]
            yield from events[max(done, spoke + 1) :][-_LAST_EVENTS:]
            return
        yield event


def _gap(line: int) -> Event:
    """An empty reply marks what is skipped, so that a later "yes" does not answer an earlier question."""
    return AgentText(line, "")


def _start_of_tail(source: Path, stopped: Position) -> Position:
    """Facts carry line numbers, so the skipped lines are counted, or estimated if counting takes too long."""
    offset, line = stopped.offset, stopped.line - 1 if stopped.is_mid_line else stopped.line
    target, deadline = os.path.getsize(source) - TAIL, time.monotonic() + _SECONDS
    if target <= offset:
        return replace(stopped)
    with source.open("rb") as file:
        file.seek(offset)
        while time.monotonic() < deadline and (chunk := file.read(min(1 << 18, target - offset))):
            offset, line = offset + len(chunk), line + chunk.count(b"\n")
        file.seek(target)
        return Position(target + len(file.readline(TAIL)), line * target // offset + 1)
