"""A transcript's bytes as numbered JSON records, however the file was saved."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from pydantic_core import from_json

from compactor.errors import CompactorError
from compactor.reading.protocol import Record


@dataclass
class Position:
    """How far a file has been read."""

    offset: int = 0
    line: int = 0
    skipped: int = 0  # lines that were not JSON records


def read_records(source: Path | bytes, name: str, position: Position) -> Iterator[tuple[int, Record]]:
    """Yield the records after `position`, which follows along."""
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            stream = _as_utf8(file)
            if position.offset == 0 and _is_one_document(stream):
                yield from _document_records(stream, name, position)
            else:
                yield from _line_records(stream, position)
    except (OSError, EOFError, zlib.error) as error:
        raise CompactorError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def _as_utf8(file: IO[bytes]) -> IO[bytes]:
    if _peek(file, 2) == b"\x1f\x8b":
        file = cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if _peek(file, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return io.BytesIO(file.read().decode("utf-16", "replace").encode())
    return file


def _peek(file: IO[bytes], size: int) -> bytes:
    start = file.read(size)
    file.seek(0)
    return start


def _is_one_document(stream: IO[bytes]) -> bool:
    """A JSON list, or pretty-printed objects, rather than a record on each line."""
    return bool(re.match(rb"\s*(?:\[|\{\s*\n)", _peek(stream, 4096).removeprefix(codecs.BOM_UTF8)))


def _line_records(stream: IO[bytes], position: Position) -> Iterator[tuple[int, Record]]:
    stream.seek(position.offset)
    for raw in stream:
        position.offset += len(raw)
        position.line += 1
        try:
            record = from_json(raw)
        except ValueError:
            record = _parse_leniently(raw)
        if isinstance(record, dict):
            yield position.line, record
        elif raw.strip():
            position.skipped += 1


def _parse_leniently(raw: bytes) -> Any:
    """The standard parser is slower, but takes lone surrogates and raw control characters."""
    try:
        return json.loads(raw.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def _document_records(stream: IO[bytes], name: str, position: Position) -> Iterator[tuple[int, Record]]:
    text = stream.read().decode("utf-8-sig", "replace")
    decoder = json.JSONDecoder(strict=False)
    end = 0
    while start := re.compile(r"\S").search(text, end):
        try:
            value, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise CompactorError(f"{name}: not a transcript: invalid JSON: {error}") from error
        for record in value if isinstance(value, list) else [value]:
            position.line += 1
            if isinstance(record, dict):
                yield position.line, record
            else:
                position.skipped += 1
