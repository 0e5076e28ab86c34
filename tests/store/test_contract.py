"""What every store must do."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from compactor.core.errors import CompactorError
from compactor.core.facts import Evidence
from compactor.core.snapshot import FactReport, InvariantReport
from compactor.store import open_store
from compactor.store.protocol import SessionKey, StaleWriteError
from tests.stores import BOTH_STORES, KEY, sql, stamped, store_location

DAY = timedelta(days=1)
AWKWARD = "'); DROP TABLE compactor_snapshots; -- %s \\ \"\"\" ''' \x00 ../../x ключ 🙂"


@pytest.fixture(params=BOTH_STORES)
def location(request, tmp_path):
    with store_location(request.param, tmp_path) as location:
        yield location


@pytest.fixture
def store(location):
    return open_store(location)


def ids(snapshots):
    return [snapshot.id for snapshot in snapshots]


def damage(location, id):
    if location.startswith("postgres"):
        sql(location, "UPDATE compactor_snapshots SET snapshot = %s WHERE id = %s", [json.dumps([1]), id])
    else:
        next(Path(location).rglob(f"*-{id}.toml")).write_text("format = 1\ntext = ")


def count_stored(location):
    if location.startswith("postgres"):
        return sql(location, "SELECT count(*) FROM compactor_snapshots")[0][0]
    return len(list(Path(location).rglob("*.toml")))


def test_an_empty_store_has_nothing(store):
    store.tidy()
    assert (store.latest(KEY), store.find(None), store.prune()) == (None, [], 0)


def test_every_field_comes_back_as_it_was_saved(store):
    evidence = Evidence("refund", "order=1", "done", tool_call_id="c1", approval_id="line-1")
    fact = FactReport(
        id="f", kind="write", owner="tool", tier=1, line=2, text=AWKWARD, state="kept", reason="", evidence=evidence
    )
    key = SessionKey(AWKWARD, "host", AWKWARD * 200, AWKWARD)
    invariants = [InvariantReport(id="i", status="broken")]
    snapshot = stamped(key=key, text=f"\n{AWKWARD}\n", facts=[fact], invariants=invariants, carried='{"a":"\\n"}')
    store.save(snapshot)
    assert store.latest(key) == snapshot
    assert store.find(AWKWARD) == [snapshot]


def test_a_scope_that_is_not_unicode_can_be_used(store):
    key = replace(KEY, memory_scope="/srv/caf\udce9")
    store.save(key.stamp(stamped()))
    assert store.latest(key).id == "abc123"


@pytest.mark.parametrize("part", ["memory_scope", "host", "session_id", "run_id"])
def test_no_key_falls_back_on_another(store, part):
    store.save(stamped())
    assert store.latest(replace(KEY, **{part: "other"})) is None


def test_scopes_are_crossed_only_when_asked(store):
    store.save(stamped("a1", age=2 * DAY))
    store.save(stamped("b1", replace(KEY, memory_scope="globex"), age=DAY))
    assert ids(store.find("acme")) == ["a1"]
    assert store.find("acme", "b1") == store.find("") == store.find("%") == store.find("*") == []
    assert ids(store.find(None)) == ["b1", "a1"]
    assert store.prune("acme", datetime.now(UTC)) == 1
    assert ids(store.find(None)) == ["b1"]


def test_find_is_newest_first_by_prefix_and_limit(store):
    for age, id in [(2, "ab2"), (1, "ab1"), (3, "cd3")]:
        store.save(stamped(id, replace(KEY, session_id=id), age=age * DAY))
    assert ids(store.find("acme")) == ["ab1", "ab2", "cd3"]
    assert ids(store.find("acme", "ab")) == ["ab1", "ab2"]
    assert ids(store.find("acme", limit=1)) == ["ab1"]
    assert store.find("acme", "%") == store.find("acme", "a_") == store.find("acme", "*") == []


def test_long_lists_are_whole(store, monkeypatch):
    if store.location.startswith("postgres"):
        monkeypatch.setattr("compactor.store.postgres._BATCH", 2)
    same_moment = stamped()
    for number in range(5):
        store.save(same_moment.model_copy(update={"id": f"n{number}"}))
    assert ids(store.find("acme")) == ["n4", "n3", "n2", "n1", "n0"]
    assert store.prune("acme", datetime.now(UTC)) == 5


def test_the_latest_is_the_last_saved_even_if_its_clock_was_behind(store):
    store.save(stamped("first"))
    store.save(stamped("second", age=DAY))
    assert store.latest(KEY).id == "second"


@pytest.mark.parametrize("clear", ["prune", "tidy"])
def test_what_has_expired_is_never_read_and_then_deleted(store, location, clear):
    store.save(stamped("live"))
    store.save(stamped("ended", age=2 * DAY, days=1))
    assert store.latest(KEY).id == "live"
    assert ids(store.find(None)) == ["live"]
    getattr(store, clear)()
    assert count_stored(location) == 1


def test_a_stale_writer_is_refused(store):
    first, second = stamped("first"), stamped("second")
    store.advance(first, None)
    store.advance(second, store.latest(KEY))
    for outdated in (None, first, stamped("second", age=DAY)):
        with pytest.raises(StaleWriteError):
            store.advance(stamped("late"), outdated)
    assert ids(store.find(None)) == ["second", "first"]


def test_a_session_that_has_expired_can_go_on(store):
    store.save(ended := stamped("ended", age=2 * DAY, days=1))
    store.advance(stamped("next"), ended)
    assert store.latest(KEY).id == "next"


def test_of_writers_that_race_exactly_one_wins(store):
    def race(id, previous):
        try:
            store.advance(stamped(id), previous)
        except StaleWriteError:
            return None
        return id

    with ThreadPoolExecutor(6) as pool:
        for lap in range(3):  # in the first they also race to create the store
            previous = store.latest(KEY) if lap else None
            winners = set(pool.map(race, [f"l{lap}w{n}" for n in range(6)], [previous] * 6)) - {None}
            assert winners == {store.latest(KEY).id}


def test_a_damaged_snapshot_is_reported_and_passed_over(store, location, caplog):
    store.save(stamped("good"))
    store.save(stamped("bad"))
    damage(location, "bad")
    assert ids(store.find(None)) == ["good"]
    assert "not a snapshot" in caplog.text
    store.advance(stamped("next"), store.latest(KEY))
    assert store.latest(KEY).id == "next"


def test_a_newer_format_is_refused_by_name_and_left_alone(store, location, caplog):
    store.save(old := stamped("old"))
    store.save(stamped("new", format=2))
    for use in (lambda: store.latest(KEY), lambda: store.advance(stamped("next"), old)):
        with pytest.raises(CompactorError, match="has format 2; upgrade compactor"):
            use()
    assert ids(store.find(None)) == ["old"]
    assert "has format 2" in caplog.text
    assert store.prune(None, datetime.now(UTC)) == 1
    assert count_stored(location) == 1


def test_a_snapshot_must_be_stamped(store):
    with pytest.raises(CompactorError, match="stamp"):
        store.save(stamped(created_at=None))
