"""Which reader a transcript needs, told from its content."""

from collections.abc import Callable, Mapping

from compactor.transcript.protocol import Reader, Record

MESSAGES = "messages"  # the format of a plain list of messages, which belongs to no host

Readers = Mapping[str, Callable[[], type[Reader]]]  # by format; each call imports one reader


def reader_class(format: str, readers: Readers) -> type[Reader]:
    if format != MESSAGES:
        return readers[format]()
    from compactor.transcript import messages

    return messages.Reader


def detect(record: Record, readers: Readers) -> str | None:
    return next((format for format in [*readers, MESSAGES] if reader_class(format, readers).recognises(record)), None)
