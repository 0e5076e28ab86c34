"""Which reader a transcript needs, told from its content."""

from collections.abc import Iterator
from importlib import import_module

from compactor.hosts import HOSTS
from compactor.transcript.protocol import Reader, Record

MESSAGES = "messages"


def _modules() -> Iterator[tuple[str, str]]:
    for host, package in HOSTS.items():
        yield host, f"{package}.reader"
    yield MESSAGES, "compactor.transcript.messages"


def reader_class(format: str) -> type[Reader]:
    found: type[Reader] = import_module(dict(_modules())[format]).Reader
    return found


def detect(record: Record) -> str | None:
    return next((format for format, _ in _modules() if reader_class(format).recognises(record)), None)
