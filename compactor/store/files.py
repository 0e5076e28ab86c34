"""The default store: a folder for each scope and session, a TOML file for each snapshot.

A file's name holds its times and id, so that finding and pruning open no file that they do not return.
"""

import logging
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from compactor.disk import make_private_folder, write_atomically
from compactor.errors import CompactorError
from compactor.model import Snapshot
from compactor.store.protocol import SessionKey
from compactor.store.toml_format import read_snapshot, to_toml

_NAME = re.compile(r"(\d+)-(\d+)-(\w+)\.toml")


class _Entry(NamedTuple):
    created: int  # microseconds
    expires: int  # seconds
    id: str
    path: Path


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.location = str(folder)

    def save(self, snapshot: Snapshot) -> None:
        assert snapshot.created_at and snapshot.retention_until, "a snapshot is stamped before it is saved"
        created, expires = snapshot.created_at.timestamp() * 1e6, snapshot.retention_until.timestamp()
        folder = make_private_folder(self._session_folder(SessionKey.of(snapshot)))
        write_atomically(folder / f"{created:.0f}-{expires:.0f}-{snapshot.id}.toml", to_toml(snapshot).encode())

    def latest(self, key: SessionKey) -> Snapshot | None:
        return next(_opened(_entries(self._session_folder(key).glob("*.toml"))), None)

    def find(self, scope: str | None, id_prefix: str = "", limit: int | None = None) -> list[Snapshot]:
        return list(islice(_opened(e for e in self._in_scope(scope) if e.id.startswith(id_prefix)), limit))

    def prune(self, scope: str | None = None, created_before: datetime | None = None) -> int:
        now, cutoff = time.time(), created_before.timestamp() * 1e6 if created_before else 0
        ended = [entry.path for entry in self._in_scope(scope) if entry.expires <= now or entry.created < cutoff]
        for path in ended:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise CompactorError(f"{path}: cannot delete: {error.strerror}") from error
            with suppress(OSError):  # the session has other snapshots
                path.parent.rmdir()
        return len(ended)

    def _in_scope(self, scope: str | None) -> list[_Entry]:
        return _entries(self._folder.glob(f"{'*' if scope is None else _digest(scope)}/*/*.toml"))

    def _session_folder(self, key: SessionKey) -> Path:
        return self._folder / _digest(key.memory_scope) / _digest(key.host, key.session_id, key.run_id)


def _digest(*parts: str) -> str:
    """Ids come from outside, so they never become paths."""
    return sha256(ascii(parts).encode()).hexdigest()[:24]


def _entries(paths: Iterable[Path]) -> list[_Entry]:
    named = ((path, _NAME.fullmatch(path.name)) for path in paths)
    return sorted((_Entry(int(n[1]), int(n[2]), n[3], path) for path, n in named if n), reverse=True)


def _opened(entries: Iterable[_Entry]) -> Iterator[Snapshot]:
    for entry in entries:
        if entry.expires > time.time():
            try:
                yield read_snapshot(entry.path)
            except CompactorError as error:
                logging.getLogger("compactor").warning("%s", error)
