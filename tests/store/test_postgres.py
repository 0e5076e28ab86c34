"""A server that is missing, silent, frozen or newer. The rest is in the contract."""

import json
import logging
import socket
import sys
import threading
import traceback
from contextlib import contextmanager, suppress
from uuid import uuid4

import pytest

from compactor.core.errors import CompactorError
from compactor.store import open_store
from tests.claude_session import ClaudeSession
from tests.stores import KEY, dead_server, postgres_url, sql, stamped

pytestmark = pytest.mark.external


def failure_of(action):
    """All that an error reporter would print, local variables aside."""
    with pytest.raises(CompactorError) as caught:
        action()
    assert caught.value.__context__ is None
    return "".join(traceback.format_exception(caught.value, limit=0))


@pytest.mark.parametrize(("listening", "cause"), [(False, "refused"), (True, "no answer within 1 s")])
def test_a_dead_server_is_an_error_without_the_password(listening, cause, caplog):
    caplog.set_level(logging.DEBUG)
    with dead_server(listening) as url:
        store = open_store(f"{url}?connect_timeout=1")
        shown = failure_of(lambda: store.save(stamped()))
    assert cause in shown
    assert store.location in shown
    assert "hunter2" not in f"{shown} {store!r} {vars(store)} {caplog.text}"


def test_a_silent_server_is_not_waited_for_twice():
    with dead_server(listening=True) as url:
        store = open_store(f"{url}?connect_timeout=1")
        failure_of(lambda: store.latest(KEY))
    assert "no answer" in failure_of(lambda: store.latest(KEY))  # the port is closed by now, but is not tried


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://app:one@hunter2@127.0.0.1/db",
        "postgresql://app:one/hunter2@127.0.0.1/db",
        "postgresql://app:one?hunter2@127.0.0.1/db",
        "postgresql://app:hunter2%zz@127.0.0.1/db",
        "postgresql://app:hunter2/db",
        "postgresql://127.0.0.1/db?password=one&hunter2",
        "postgresql://app:hunter2@[::1/db",
    ],
)
def test_a_bad_url_is_not_quoted(url):
    pytest.importorskip("psycopg", reason="needs the postgres extra")
    shown = failure_of(lambda: open_store(url))
    assert "percent-encode" in shown
    assert "hunter2" not in shown


def test_a_missing_driver_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "compactor.store.postgres", None)
    with pytest.raises(CompactorError, match=r"pip install 'context-compactor\[postgres\]'"):
        open_store("postgresql:///never-opened")


def test_a_locked_table_is_not_waited_for():
    with postgres_url() as url:
        import psycopg

        open_store(url).save(stamped())
        with psycopg.connect(url) as rival:
            rival.execute("LOCK TABLE compactor_snapshots")
            impatient = open_store(f"{url}&connect_timeout=1")
            assert "no answer within 1 s" in failure_of(lambda: impatient.save(stamped("late")))
        assert open_store(url).latest(KEY).id == "abc123"


@contextmanager
def relay_that_freezes(url):
    """A loopback port that passes the log-in on to the test server, and swallows the first query."""
    import psycopg

    with psycopg.connect(url) as probe:
        path = f"{probe.info.host}/.s.PGSQL.{probe.info.port}"
    hung_up = threading.Event()

    def relay():
        with listener.accept()[0] as client, socket.socket(socket.AF_UNIX) as server:
            server.connect(path)
            threading.Thread(target=answer, args=(server, client), daemon=True).start()
            while data := client.recv(65536):
                if b"BEGIN" not in data:
                    server.sendall(data)
            hung_up.set()
            server.shutdown(socket.SHUT_RDWR)

    def answer(server, client):
        with suppress(OSError):
            while data := server.recv(65536):
                client.sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield f"{url}&host=127.0.0.1&port={listener.getsockname()[1]}&sslmode=disable&gssencmode=disable", hung_up


def test_a_server_that_freezes_after_the_log_in_is_hung_up_on():
    with postgres_url(patience=2) as url, relay_that_freezes(url) as (frozen, hung_up):
        assert "no answer within 2 s" in failure_of(lambda: open_store(frozen).latest(KEY))
        assert hung_up.wait(10)


def test_a_silent_first_host_is_passed_over_and_then_tried_last():
    with postgres_url(patience=2) as url, socket.create_server(("127.0.0.1", 0)) as silent:
        [(folder, port)] = sql(url, "SELECT current_setting('unix_socket_directories'), current_setting('port')")
        store = open_store(f"{url}&host=127.0.0.1,{folder}&port={silent.getsockname()[1]},{port}")
        store.save(stamped())
        assert store.latest(KEY).id == "abc123"
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


@pytest.mark.parametrize("encoding", ["WIN1252", "LATIN1", "SQL_ASCII", "EUC_JP"])
def test_a_database_of_any_encoding_keeps_any_text(encoding):
    name, text = f"test_{uuid4().hex}", "pytest → failed; café, 折扣, 🛒"
    with postgres_url() as url:
        import psycopg

        with psycopg.connect(url, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0")
            try:
                store = open_store(f"{url}&dbname={name}&options=-csearch_path%3Dpublic")
                store.advance(stamped(text=text, memory_scope="租户"), None)
                assert [snapshot.text for snapshot in store.find("租户")] == [text]
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_a_newer_schema_is_refused_by_name_and_left_alone():
    with postgres_url() as url:
        store = open_store(url)
        store.save(stamped(days=-1))
        sql(url, "UPDATE compactor_schema SET version = 99")
        for use in (store.prune, lambda: store.save(stamped()), lambda: store.find(None)):
            assert "has schema version 99; upgrade compactor" in failure_of(use)
        assert sql(url, "SELECT count(*) FROM compactor_snapshots") == [(1,)]


@pytest.mark.parametrize("listening", [False, True])
def test_a_hook_still_injects_when_the_server_is_dead(spawn, project, home, listening):
    transcript = ClaudeSession(project).user("Add discounts to the cart.").write(home / "s1.jsonl")
    payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "s1", "cwd": str(project)}
    with dead_server(listening) as url:
        stdin = json.dumps(payload | {"transcript_path": str(transcript)})
        result = spawn("hook", "claude-code", stdin=stdin, env={"COMPACTOR_STORE": url})
    reply = json.loads(result.stdout)
    assert "Add discounts to the cart." in reply["hookSpecificOutput"]["additionalContext"]
    assert "not stored" in reply["systemMessage"]
    written = "".join(path.read_text(errors="replace") for path in (home / "state").rglob("*") if path.is_file())
    assert "127.0.0.1" in written
    assert "hunter2" not in result.stdout + result.stderr + written
