"""Reading a long transcript quickly, and its end alone when there is no time for the rest."""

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
from compactor.transcript.streams import open_utf8
from compactor.transcript.transcript import Transcript

ENDING = 4 << 20  # bytes
_SECONDS = 0.3  # each for finding the ending, for reading it, and for gathering it
_LAST_EVENTS = 50
_TURN_BYTES, _TURN_EVENTS = 4 << 20, 1000


def read_ahead(transcript: Transcript) -> Iterator[Event]:
    """Reading and gathering are a tenth faster when they take long turns, since each keeps the processor's caches."""
    events: list[Event] = []
    start = 0
    for event in transcript.events():
        events.append(event)
        if abs(transcript.position.offset - start) > _TURN_BYTES or len(events) > _TURN_EVENTS:
            start = transcript.position.offset
            yield from events
            events.clear()
    yield from events


def newest_events(transcript: Transcript) -> Iterable[Event]:
    """The end of a file whose reading ran out of time. The transcript stays where it stopped."""
    if not isinstance(transcript.source, Path) or not transcript.position.offset or transcript.reader is None:
        return []
    with suppress(OSError, CompactorError):
        start = _start_of_ending(transcript.source, transcript.position)
        gap = [_gap(start.line)] if start.offset > transcript.position.offset else []
        ending = Transcript(transcript.source, transcript.readers, deadline=time.monotonic() + _SECONDS)
        ending.go_on_from(transcript.format, start, deepcopy(transcript.reader))
        return _hurried([*gap, *ending.rest_alone()])
    return []


def _hurried(events: list[Event]) -> Iterator[Event]:
    """If these are gathered too slowly as well, it skips to the user's last message and the last few events."""
    deadline = time.monotonic() + _SECONDS
    for done, event in enumerate(events):
        if time.monotonic() > deadline:
            spoke = max((at for at, said in enumerate(events) if at >= done and isinstance(said, UserText)), default=-1)
            yield from [_gap(event.line), events[spoke]] if spoke >= 0 else []
            yield from events[max(done, spoke + 1) :][-_LAST_EVENTS:]
            return
        yield event


def _gap(line: int) -> Event:
    """A reply stands for what is skipped, or a "yes" after it would answer a question from before it."""
    return AgentText(line, "")


def _start_of_ending(source: Path, stopped: Position) -> Position:
    """Facts are found again by their lines, so these are counted on the way, or estimated if that takes too long."""
    offset, line = stopped.offset, stopped.line - stopped.is_mid_line
    target, deadline = os.path.getsize(source) - ENDING, time.monotonic() + _SECONDS
    if target <= offset:
        return replace(stopped)
    with open_utf8(source, str(source), offset) as stream:
        while time.monotonic() < deadline and (chunk := stream.read(min(1 << 18, target - offset))):
            offset, line = offset + len(chunk), line + chunk.count(b"\n")
    with open_utf8(source, str(source), target) as stream:
        return Position(target + len(stream.readline(ENDING)), line * target // offset + 1)
