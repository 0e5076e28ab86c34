"""The shared store: a row in PostgreSQL for each snapshot. Long jobs go in batches, each within the time limit."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any

from compactor.core.snapshot import FORMAT, Snapshot
from compactor.store.postgres.schema import lock, prepare
from compactor.store.postgres.server import Connection, Result, Server
from compactor.store.protocol import SessionKey, digest, refuse_if_stale, times_of
from compactor.store.toml_format import passing_over_unreadable, snapshot_from, stored_fields

_BATCH = 200
_LIVE = "SELECT revision, created_at, snapshot FROM compactor_snapshots WHERE retention_until > now()"
_IN_SCOPE = "(%(scope)s::text IS NULL OR scope_key = %(scope)s)"
_NEXT_BATCH = f"""{_LIVE} AND {_IN_SCOPE} AND id LIKE %(id)s
    AND (%(revision)s::bigint IS NULL OR (created_at, revision) < (%(created)s, %(revision)s))
    ORDER BY created_at DESC, revision DESC LIMIT %(size)s"""
_DELETE_BATCH = f"""DELETE FROM compactor_snapshots WHERE revision = ANY (ARRAY(
    SELECT revision FROM compactor_snapshots
    WHERE format <= %(format)s AND {_IN_SCOPE} AND (retention_until <= now() OR created_at < %(before)s)
    LIMIT %(size)s FOR UPDATE SKIP LOCKED))"""

Row = tuple[Any, ...]


class PostgresStore:
    def __init__(self, url: str) -> None:
        self._server = Server(url)
        self.location = self._server.location

    def save(self, snapshot: Snapshot) -> None:
        self._run(lambda connection: _insert(connection, snapshot))

    def advance(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        def compare_and_insert(connection: Connection) -> None:
            key = SessionKey.of(snapshot)
            lock(connection, _session_key(key))
            refuse_if_stale(self._latest(connection, key), previous)
            _insert(connection, snapshot)

        self._run(compare_and_insert)

    def latest(self, key: SessionKey) -> Snapshot | None:
        return self._run(lambda connection: self._latest(connection, key))

    def find(self, scope: str | None, id_prefix: str = "", limit: int | None = None) -> list[Snapshot]:
        if id_prefix and not (id_prefix.isascii() and id_prefix.isalnum()):
            return []
        return list(islice(self._opened(self._newest_first(scope, id_prefix, min(limit or _BATCH, _BATCH))), limit))

    def prune(self, scope: str | None = None, created_before: datetime | None = None) -> int:
        total = 0
        while True:
            deleted = self._run(lambda connection: _delete_batch(connection, scope, created_before))
            total += deleted
            if deleted < _BATCH:
                return total

    def tidy(self) -> None:
        self._run(lambda connection: _delete_batch(connection, None, None))

    def _run(self, work: Callable[[Connection], Result]) -> Result:
        def prepared(connection: Connection) -> Result:
            prepare(connection, self.location)
            return work(connection)

        return self._server.run(prepared)

    def _latest(self, connection: Connection, key: SessionKey) -> Snapshot | None:
        def rows() -> Iterator[Row]:
            query = f"{_LIVE} AND session_key = %s AND revision < %s ORDER BY revision DESC LIMIT 1"
            below = 2**63 - 1
            while row := connection.execute(query, [_session_key(key), below]).fetchone():
                yield row
                below = row[0]

        return next(self._opened(rows(), refuse_newer=True), None)

    def _newest_first(self, scope: str | None, id_prefix: str, size: int) -> Iterator[Row]:
        values = {"scope": _scope_key(scope), "id": f"{id_prefix}%", "size": size, "revision": None, "created": None}
        while True:
            rows = self._run(lambda connection: connection.execute(_NEXT_BATCH, values).fetchall())
            yield from rows
            if len(rows) < size:
                return
            values["revision"], values["created"], _ = rows[-1]

    def _opened(self, rows: Iterable[Row], refuse_newer: bool = False) -> Iterator[Snapshot]:
        for revision, _, data in rows:
            with passing_over_unreadable(refuse_newer):
                yield snapshot_from(data, f"{self.location}: revision {revision}")


def _scope_key(scope: str | None) -> str | None:
    return None if scope is None else digest(scope)


def _session_key(key: SessionKey) -> str:
    return digest(key.memory_scope, key.host, key.session_id, key.run_id)


def _insert(connection: Connection, snapshot: Snapshot) -> None:
    keys = digest(snapshot.memory_scope), _session_key(SessionKey.of(snapshot))
    times = times_of(snapshot)
    data = stored_fields(snapshot)
    text = json.dumps(data, ensure_ascii=False, default=datetime.isoformat).encode(errors="replace").decode()
    if connection.info.parameter_status("server_encoding") != "UTF8":  # a `json` column keeps escapes as they are
        text = json.dumps(json.loads(text))
    connection.execute(
        "INSERT INTO compactor_snapshots (scope_key, session_key, id, format, created_at, retention_until, snapshot)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s)",
        [*keys, snapshot.id, snapshot.format, *times, text],
    )


def _delete_batch(connection: Connection, scope: str | None, created_before: datetime | None) -> int:
    values = {"format": FORMAT, "scope": _scope_key(scope), "before": created_before, "size": _BATCH}
    return connection.execute(_DELETE_BATCH, values).rowcount
