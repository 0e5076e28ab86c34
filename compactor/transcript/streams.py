"""A file's content as UTF-8 bytes, whether it was saved gzipped, as UTF-16 or as it is."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from compactor.core.errors import CompactorError
from compactor.system.files import GZIP, unzipped

MOST_UNPACKED = 1 << 30
MOST_IN_MEMORY = 256 << 20
_CHUNK, _BUFFER = 1 << 16, 1 << 18


@contextmanager
def open_utf8(source: Path | bytes, name: str, offset: int = 0) -> Iterator[IO[bytes]]:
    """The content from `offset`, which counts the bytes that this stream gives."""
    try:
        with source.open("rb", _BUFFER) if isinstance(source, Path) else io.BytesIO(source) as stream:
            start = stream.read(_CHUNK)
            stream.seek(0)
            is_zipped = start.startswith(GZIP)
            if not (is_zipped or _wide_encoding(start) or _ends_lines_with_cr(start)):
                stream.seek(offset)
                yield stream
                return
            chunks = unzipped(stream, name, MOST_UNPACKED) if is_zipped else iter(partial(stream.read, _CHUNK), b"")
            yield io.BufferedReader(_Joined(_after(offset, _with_newlines(_narrowed(chunks)))), _CHUNK)
    except OSError as error:
        raise CompactorError(f"{name}: {error.strerror or error}") from error
    except MemoryError:
        raise CompactorError(f"{name}: too large for the memory at hand") from None


def read_whole(stream: IO[bytes], name: str) -> bytes:
    whole = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        if whole.tell() + len(chunk) > MOST_IN_MEMORY:
            limit = f"{MOST_IN_MEMORY >> 20} MiB for a pipe or one JSON document"
            raise CompactorError(f"{name}: larger than the limit of {limit}; save it as a JSON Lines file")
        whole.write(chunk)
    return whole.getvalue()


def rereadable(path: Path, name: str) -> Path | bytes:
    """A pipe can be read only once, so its bytes are kept."""
    try:
        if path.is_file():
            return path
        with path.open("rb") as pipe:
            return read_whole(pipe, name)
    except OSError as error:
        raise CompactorError(f"{name}: {error.strerror or error}") from error


def _wide_encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {b"{\0": "utf-16-le", b"[\0": "utf-16-le"}.get(start[:2], "")


def _narrowed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    if encoding := _wide_encoding(first):
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(first).encode()
        yield from (decoder.decode(chunk).encode() for chunk in chunks)
    else:
        yield first
        yield from chunks


def _ends_lines_with_cr(start: bytes) -> bool:
    return b"}\r{" in start and b"\n" not in start


def _with_newlines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    is_cr = _ends_lines_with_cr(first)
    return (chunk.replace(b"\r", b"\n") if is_cr else chunk for chunk in chain([first], chunks))


def _after(offset: int, chunks: Iterator[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        if offset < len(chunk):
            yield chunk[offset:]
        offset = max(0, offset - len(chunk))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks, self.rest = chunks, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or next(self.chunks, b"")
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size
