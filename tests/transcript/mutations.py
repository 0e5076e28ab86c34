"""Odd records for the property test and the fuzzer: a real session with any field set to anything."""

from dataclasses import asdict

from msgspec import structs

from compactor.core.errors import CompactorError
from compactor.hosts import READERS
from compactor.transcript.transcript import Transcript
from tests.transcript.sessions import SESSIONS


def slots(value):
    """Every (container, key) in a JSON value."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []:
        yield value, key
        yield from slots(value[key])


def read_or_refuse(source):
    """Bad input may be refused. Whatever is read has the types that gatherers rely on."""
    transcript = Transcript(source, READERS)
    try:
        events = list(transcript.events())
    except CompactorError:
        return
    for event in events:
        _check_types(event)
    asdict(transcript.reader)


def _check_types(event):
    for name, value in structs.asdict(event).items():
        if name in ("text", "path", "markdown", "value", "about", "id", "call_id", "name", "command", "job", "cwd"):
            assert isinstance(value, str), event
    assert isinstance(getattr(event, "exit_code", None), int | None), event
    assert isinstance(getattr(event, "arguments", {}), dict), event


def vocabulary():
    """The keys and strings of every format, so that a mutation reaches other branches."""
    found = [part for make in SESSIONS.values() for holder, key in slots(make()) for part in (key, holder[key])]
    return sorted({part for part in found if isinstance(part, str)})
