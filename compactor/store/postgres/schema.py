"""The tables, which the store creates and upgrades in the connection's current schema."""

from typing import LiteralString

from compactor.core.errors import CompactorError
from compactor.store.postgres.server import Connection

# Step N takes the schema from version N - 1 to N. A released step never changes.
_STEPS: tuple[LiteralString, ...] = (
    """
    CREATE TABLE compactor_schema (version integer NOT NULL);
    INSERT INTO compactor_schema VALUES (0);
    CREATE TABLE compactor_snapshots (
        revision bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        scope_key text NOT NULL,
        session_key text NOT NULL,
        id text COLLATE "C" NOT NULL,
        format integer NOT NULL,
        created_at timestamptz NOT NULL,
        retention_until timestamptz NOT NULL,
        snapshot json NOT NULL
    );
    CREATE INDEX compactor_snapshots_by_session ON compactor_snapshots (session_key, revision);
    CREATE INDEX compactor_snapshots_by_scope ON compactor_snapshots (scope_key, created_at, revision);
    CREATE INDEX compactor_snapshots_by_id ON compactor_snapshots (id);
    CREATE INDEX compactor_snapshots_by_retention ON compactor_snapshots (retention_until);
    """,
)


def prepare(connection: Connection, location: str) -> None:
    if _version(connection, location) == len(_STEPS):
        return
    lock(connection, "schema")  # many workers start at once
    for step in _STEPS[_version(connection, location) :]:
        connection.execute(step)
        connection.execute("UPDATE compactor_schema SET version = version + 1")


def lock(connection: Connection, name: str) -> None:
    """Held until the transaction ends."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"compactor {name}"])


def _version(connection: Connection, location: str) -> int:
    # The catalogue itself is asked: `to_regclass` answers from a cache, which misses what another worker has just made.
    exists = "SELECT 1 FROM pg_class WHERE relname = 'compactor_schema' AND relnamespace = ANY"
    exists += " (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
    if not connection.execute(exists).fetchone():
        return 0
    [(version,)] = connection.execute("SELECT version FROM compactor_schema")
    if version > len(_STEPS):
        raise CompactorError(f"{location}: has schema version {version}; upgrade compactor to use it")
    return int(version)
