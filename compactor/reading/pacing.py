"""Reading a long transcript quickly, and its end alone when there is no time for the rest."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from compactor.errors import CompactorError
from compactor.events import AgentText, Event
from compactor.reading.records import Position
from compactor.reading.streams import open_utf8
from compactor.reading.transcript import Transcript

ENDING = 4 << 20  # bytes
_ENDING_SECONDS = 1.0
_TURN_BYTES, _TURN_EVENTS = 1 << 20, 1000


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


def newest_events(transcript: Transcript) -> list[Event]:
    """The end of a file whose reading ran out of time. The transcript stays where it stopped."""
    if not isinstance(transcript.source, Path) or not transcript.position.offset or transcript.reader is None:
        return []
    deadline = time.monotonic() + _ENDING_SECONDS
    with suppress(OSError, CompactorError):
        start = _start_of_ending(transcript.source, transcript.position, deadline)
        # A reply stands for what is skipped, or a "yes" after it would answer a question from before it.
        gap: list[Event] = [AgentText(start.line, "")] if start.offset > transcript.position.offset else []
        ending = Transcript(transcript.source, deadline=deadline)
        ending.go_on_from(transcript.format, start, deepcopy(transcript.reader))
        return gap + ending.rest_alone()
    return []


def _start_of_ending(source: Path, stopped: Position, deadline: float) -> Position:
    """Lines are counted on the way, since facts are found again by their numbers."""
    start = Position(stopped.offset, stopped.line, is_mid_line=stopped.is_mid_line)
    target = os.path.getsize(source) - ENDING
    with open_utf8(source, str(source), start.offset) as stream:
        while start.offset < target and (chunk := stream.read(min(1 << 20, target - start.offset))):
            if time.monotonic() > deadline:
                raise CompactorError("the end is too far away")
            chunk += stream.readline(ENDING)
            start = Position(start.offset + len(chunk), start.line + chunk.count(b"\n") - start.is_mid_line)
    return start
