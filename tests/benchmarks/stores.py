"""Fills a store from many processes, checks that nothing was lost, and times look-ups beside a small store's.

python tests/benchmarks/stores.py                  files, in a temporary folder
python tests/benchmarks/stores.py POSTGRESQL_URL   a schema that it makes and drops
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from multiprocessing import Pool
from uuid import uuid4

from compactor import SessionKey, StaleWriteError, open_store, snapshot

SESSIONS_A_TENANT = 10
SMALL = 100  # sessions in the store that the full one is compared with
CONTESTED = SessionKey("contested", "benchmark", "shared")
TURNS_EACH = 50  # that each process adds to the contested session


def key_of(number):
    return SessionKey(f"tenant-{number // SESSIONS_A_TENANT}", "benchmark", f"session-{number}")


def sample():
    """A snapshot of a short session, made once: the store is what is measured."""
    messages = []
    for part in ("cart", "invoice", "coupon", "tax", "shipping"):
        messages.append({"role": "user", "content": f"Fix the rounding in the {part} total. Never rename {part}.py."})
        messages.append({"role": "assistant", "content": f"The cause is that the {part} total truncates."})
    return snapshot(messages)


def write_sessions(location, numbers):
    """Two compactions of each session, the second on top of what the store gives back."""
    store, content = open_store(location), sample()
    for number in numbers:
        key = key_of(number)
        store.advance(key.stamp(content.model_copy(update={"id": f"{number:011x}1"})), None)
        second = content.model_copy(update={"id": f"{number:011x}2", "compaction": 2})
        store.advance(key.stamp(second), store.latest(key))


def count_lost(location, numbers):
    store = open_store(location)
    return sum(getattr(store.latest(key_of(number)), "id", None) != f"{number:011x}2" for number in numbers)


def contend(location):
    """Add one to the shared session's count, again and again. Returns how often it was refused."""
    store, content, added, refused = open_store(location), sample(), 0, 0
    while added < TURNS_EACH:
        latest = store.latest(CONTESTED)
        count = (latest.compaction if latest else 0) + 1
        try:
            store.advance(CONTESTED.stamp(content.model_copy(update={"compaction": count})), latest)
            added += 1
        except StaleWriteError:
            refused += 1
    return refused


def median_ms(look_up, stores):
    """The stores take turns, so that whatever else the machine is doing slows them alike."""
    chance, times = random.Random(0), [[] for _ in stores]
    for _ in range(300):
        for taken, (store, sessions) in zip(times, stores, strict=True):
            number, start = chance.randrange(sessions), time.perf_counter()
            found = look_up(store, number)
            taken.append(time.perf_counter() - start)
            assert found
    return [statistics.median(taken) * 1000 for taken in times]


LOOK_UPS = {
    "a session's latest": lambda store, number: store.latest(key_of(number)),
    "an id in a tenant's scope": lambda store, number: store.find(key_of(number).memory_scope, f"{number:011x}2"),
}


@contextmanager
def scratch_store(url):
    if not url:
        with tempfile.TemporaryDirectory() as folder:
            yield folder
        return
    import psycopg

    schema = f"benchmark_{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{schema}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", nargs="?")
    parser.add_argument("--processes", type=int, default=8)
    parser.add_argument("--sessions", type=int, default=10_000)
    options = parser.parse_args()
    workers, sessions = options.processes, options.sessions

    with Pool(workers) as pool, scratch_store(options.url) as location, scratch_store(options.url) as small:
        shares = [(location, range(worker, sessions, workers)) for worker in range(workers)]
        start = time.perf_counter()
        pool.starmap(write_sessions, shares)
        print(f"{2 * sessions / (time.perf_counter() - start):.0f} saves a second", flush=True)

        store = open_store(location)
        lost, stored = sum(pool.starmap(count_lost, shares)), len(store.find(None))
        print(f"{lost} sessions lost; {stored} of {2 * sessions} snapshots stored", flush=True)

        write_sessions(small, range(SMALL))
        for name, look_up in LOOK_UPS.items():
            few, many = median_ms(look_up, [(open_store(small), SMALL), (store, sessions)])
            print(f"{name}: {few:.1f} ms among {SMALL} sessions, {many:.1f} ms among {sessions}", flush=True)

        refused = sum(pool.map(contend, [location] * workers))
        counted = store.latest(CONTESTED).compaction
        print(f"one session, {workers} writers: {counted} of {workers * TURNS_EACH} updates kept, {refused} refused")
    return lost or stored != 2 * sessions or counted != workers * TURNS_EACH


if __name__ == "__main__":
    sys.exit(bool(main()))
