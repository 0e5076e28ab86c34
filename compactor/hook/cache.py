"""Where the last read of a transcript stopped, and what it had gathered, so that the next reads only what is new.

This is only a cache. Whenever there is doubt, or it cannot be read or written, the transcript is read from the top.
It is valid only with the snapshot that was stored by the same read, which holds the record of the work tree.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import convert, json

from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.core.tables import DATA
from compactor.core.version import VERSION
from compactor.gather.carried import dump_state, load_state
from compactor.gather.state import State
from compactor.hook.expiring import DAY, write_expiring
from compactor.policy.models import Policy
from compactor.system.folders import state_folder
from compactor.transcript.records import Position
from compactor.transcript.transcript import Transcript

SMALLEST = 1 << 20  # bytes; a shorter transcript is read faster than its cache is

_HASHED_WHOLE = 16 << 20  # of a longer file, the two ends and evenly spread samples are compared
_END, _SAMPLE, _SAMPLES = 1 << 20, 4096, 1024


class ReadCache:
    def __init__(self, transcript: Transcript, policy: Policy) -> None:
        self._transcript, self._policy = transcript, policy
        self._source = transcript.source if isinstance(transcript.source, Path) else None

    def load(self, stored: Snapshot | None) -> State | None:
        """Move the transcript to where the last read stopped, and return what was gathered up to there."""
        if self._source is None or stored is None:
            return None
        with suppress(OSError, ValueError, KeyError, TypeError, CompactorError):
            saved = json.decode(_path_for(self._source).read_bytes())
            position = convert(saved["position"], Position)
            is_same = saved["fingerprint"] == self._fingerprint(self._source, position, stored)
            if is_same and not _was_edited(self._source, saved):
                reader = convert(saved["reader"], self._transcript.reader_class(saved["host"]))
                state = load_state(saved["state"])
                self._transcript.go_on_from(saved["host"], position, reader)
                return state
        return None

    def save(self, state: State, stored: Snapshot) -> None:
        transcript = self._transcript
        if self._source is None or not transcript.can_go_on or _bytes_read(transcript.position) < SMALLEST:
            return
        with suppress(OSError, UnicodeError, CompactorError):
            path, status = _path_for(self._source), self._source.stat()
            saved = {
                "fingerprint": self._fingerprint(self._source, transcript.position, stored),
                "size": status.st_size,
                "modified": status.st_mtime_ns,
                "host": transcript.format,
                "position": transcript.position,
                "reader": transcript.reader,
                "state": dump_state(state, self._policy),
            }
            write_expiring(str(path), json.encode(saved), self._policy.retention.days * DAY)

    def _fingerprint(self, source: Path, position: Position, stored: Snapshot) -> str:
        """Everything that the gathered state depends on: our code and tables, the policy, and the bytes read so far."""
        policy, offset = self._policy.model_dump_json(exclude={"budget"}), _bytes_read(position)
        digest = sha256(f"{_code_version()}{policy}{stored.id}{stored.checkpoint_id}".encode())
        with source.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size < offset:
                raise CompactorError("the file has become shorter")
            digest.update(str(status.st_ino).encode())
            for start, size in _ranges_to_hash(offset):
                file.seek(start)
                digest.update(file.read(size))
        return digest.hexdigest()


def _path_for(source: Path) -> Path:
    return state_folder() / "cache" / f"{sha256(os.fsencode(source.absolute())).hexdigest()[:24]}.json"


def _bytes_read(position: Position) -> int:
    return max(position.offset, position.searched_to)


def _was_edited(source: Path, saved: dict[str, Any]) -> bool:
    """It was written to without growing, so something was changed in place."""
    status = source.stat()
    return bool(status.st_size <= saved["size"] and status.st_mtime_ns != saved["modified"])


def _ranges_to_hash(length: int) -> list[tuple[int, int]]:
    if length <= _HASHED_WHOLE:
        return [(start, min(_END, length - start)) for start in range(0, length, _END)]
    samples = [(start, _SAMPLE) for start in range(_END, length - _END, length // _SAMPLES)]
    return [(0, _END), *samples, (length - _END, _END)]


def _code_version() -> str:
    """A checkout changes without a new version number, so the files' own sizes and times stand for it."""
    package = Path(__file__).parents[1]
    sources = map(Path.stat, sorted([*package.rglob("*.py"), *DATA.iterdir()]))
    return VERSION + str([(status.st_size, status.st_mtime_ns) for status in sources])
