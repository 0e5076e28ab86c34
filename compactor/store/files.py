"""The default store: a folder for each scope and session, a TOML file for each snapshot.

A file's name holds its place in the session, its times and its id, so a search opens only what it returns.
"""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.store.protocol import SessionKey, digest, refuse_if_stale, times_of
from compactor.store.toml_format import is_newer, passing_over_unreadable, read_snapshot, to_toml
from compactor.system.files import drop_old_drafts, make_private_folder, write_atomically
from compactor.system.locks import lock_file

_NAME = re.compile(r"(\d+)-(\d+)-(\d+)-(\w+)\.toml")
_LOCK_TIMEOUT = 2  # seconds


class _Entry(NamedTuple):
    revision: int  # counts a session's saves
    created: int  # microseconds
    expires: int  # seconds
    id: str
    path: Path


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.location = str(folder)

    def save(self, snapshot: Snapshot) -> None:
        created, expires = (moment.timestamp() for moment in times_of(snapshot))
        folder = self._session_folder(SessionKey.of(snapshot))
        revision = max((entry.revision for entry in _entries(folder, "*.toml")), default=0) + 1
        path = folder / f"{revision}-{created * 1e6:.0f}-{int(expires)}-{snapshot.id}.toml"
        if not _NAME.fullmatch(path.name) or path.parent != folder:
            raise CompactorError(f"snapshot {snapshot.id!r}: not an id that compactor made")
        content = to_toml(snapshot).encode(errors="replace")
        try:
            write_atomically(make_private_folder(folder) / path.name, content)
        except CompactorError:  # another process may have just pruned the empty folder
            write_atomically(make_private_folder(folder) / path.name, content)

    def advance(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        key = SessionKey.of(snapshot)
        # Sessions share 256 lock files, so that none ever has to be deleted.
        with lock_file(self._folder / "locks" / self._session_folder(key).name[:2], _LOCK_TIMEOUT):
            refuse_if_stale(self.latest(key), previous)
            self.save(snapshot)

    def latest(self, key: SessionKey) -> Snapshot | None:
        entries = sorted(_entries(self._session_folder(key), "*.toml"), reverse=True)
        return next(_opened(entries, refuse_newer=True), None)

    def find(self, scope: str | None, id_prefix: str = "", limit: int | None = None) -> list[Snapshot]:
        entries = [entry for entry in self._in_scope(scope) if entry.id.startswith(id_prefix)]
        entries.sort(key=lambda entry: (entry.created, entry.revision), reverse=True)
        return list(islice(_opened(entries), limit))

    def prune(self, scope: str | None = None, created_before: datetime | None = None) -> int:
        now, cutoff = time.time(), created_before.timestamp() * 1e6 if created_before else 0
        ended = [entry.path for entry in self._in_scope(scope) if entry.expires <= now or entry.created < cutoff]
        ours = [path for path in ended if not is_newer(path)]
        abandoned = [draft for draft in _paths(self._folder, "*/*/.*.tmp") if _is_an_hour_old(draft)]
        for path in ours + abandoned:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise CompactorError(f"{path}: cannot delete: {error.strerror}") from error
            with suppress(OSError):  # the session or the scope has other snapshots
                path.parent.rmdir()
                path.parent.parent.rmdir()
        drop_old_drafts(self._folder)
        return len(ours)

    def tidy(self) -> None:
        """Pruning lists the whole store, so it is done once an hour."""
        stamp = self._folder / "pruned"
        if self._folder.is_dir() and (not stamp.exists() or _is_an_hour_old(stamp)):
            write_atomically(stamp, b"")
            self.prune()

    def _in_scope(self, scope: str | None) -> list[_Entry]:
        if scope is None:
            return _entries(self._folder, "*/*/*.toml")
        return _entries(self._folder / digest(scope), "*/*.toml")  # as part of a pattern it could list every scope

    def _session_folder(self, key: SessionKey) -> Path:
        return self._folder / digest(key.memory_scope) / digest(key.host, key.session_id, key.run_id)


def _paths(folder: Path, pattern: str) -> list[Path]:
    for _ in range(3):
        try:
            return list(folder.glob(pattern))
        except FileNotFoundError:  # another process pruned a folder while it was being listed
            continue
        except OSError as error:
            raise CompactorError(f"{folder}: cannot list: {error.strerror}") from error
    raise CompactorError(f"{folder}: cannot list: its folders keep vanishing")


def _entries(folder: Path, pattern: str) -> list[_Entry]:
    named = ((path, _NAME.fullmatch(path.name)) for path in _paths(folder, pattern))
    return [_Entry(int(n[1]), int(n[2]), int(n[3]), n[4], path) for path, n in named if n]


def _opened(entries: Iterable[_Entry], refuse_newer: bool = False) -> Iterator[Snapshot]:
    for entry in entries:
        if entry.expires > time.time():
            with passing_over_unreadable(refuse_newer):
                yield read_snapshot(entry.path)


def _is_an_hour_old(path: Path) -> bool:
    try:
        return path.stat().st_mtime < time.time() - 3600
    except OSError:
        return False
