"""What tests of the stores share: a schema of their own on the real server, and snapshots to save."""

import os
import socket
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from compactor.core.snapshot import Size, Snapshot
from compactor.store.protocol import SessionKey

KEY = SessionKey("acme", "worker", "s1")
BOTH_STORES = ["files", pytest.param("postgres", marks=pytest.mark.external)]


def stamped(id="abc123", key=KEY, age=timedelta(), days=30, **fields):
    created = datetime.now(UTC) - age
    content = {
        "text": f"text of {id}",
        "size": Size(bytes=1, tokens=1),
        "policy": "coding",
        "invariants": [],
        "facts": [],
    }
    times = {"created_at": created, "retention_until": created + timedelta(days=days)}
    return Snapshot(id=id, **content | vars(key) | times | fields)


@contextmanager
def postgres_url(patience=30):
    """A URL whose tables go into a new schema. The patience is for a busy test machine."""
    psycopg = pytest.importorskip("psycopg", reason="needs the postgres extra")
    if not (url := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("needs a PostgreSQL server; set TEST_POSTGRES_URL")
    schema = f"test_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}&connect_timeout={patience}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


@contextmanager
def store_location(kind, folder):
    if kind == "files":
        yield str(folder / "store")
    else:
        with postgres_url() as url:
            yield url


def sql(url, query, values=None):
    import psycopg

    with psycopg.connect(url) as connection:
        cursor = connection.execute(query, values)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def dead_server(listening, password="hunter2secret"):
    """The URL of a loopback port of our own, which refuses connections, or accepts them and never answers."""
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        yield f"postgresql://app:{password}@127.0.0.1:{port.getsockname()[1]}/{uuid4().hex[:8]}"
