"""Kills, a full disk and crowds, at length: python -m tests.benchmarks.faults [kills|full|crowd]...

Everything happens in a temporary folder, with an emptied environment. `full` needs Linux and `unshare`: it mounts a
small tmpfs in a mount namespace of its own. A broken promise ends the run with an AssertionError.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path

from tests.faults.processes import Process
from tests.faults.workplace import JOBS, Workplace

CHECKOUT = Path(__file__).parents[2]
KILLS = 200
CACHED = 1_100_000  # bytes of transcript at which the hook also writes its cache
ROOMY = "size=4m,nr_inodes=2000"


def settle(disk, transcripts):
    """A project and a state folder on `disk`."""
    (disk / "project").mkdir()
    os.chdir(disk / "project")
    os.environ.update(HOME=str(disk / "home"), COMPACTOR_HOME=str(disk / "state"))
    return Workplace(Path.cwd(), transcripts, CACHED)


def kills(folder):
    workplace, chance = settle(folder, folder / "transcripts"), random.Random(0)
    seconds, killed, drafts = {}, Counter(), set()
    while killed.total() < KILLS:
        job = min(JOBS, key=killed.__getitem__)
        number, arguments, stdin = workplace.prepare(job)
        process, started = Process(arguments, stdin), time.monotonic()
        if job in seconds:
            time.sleep(seconds[job] * chance.triangular(0, 1.2, 1))  # the writing comes last
            process.kill()
        status, output = process.wait()
        if status == -signal.SIGKILL:
            killed[job] += 1
            seconds[job] *= 1.05
        else:
            seconds[job] = min(seconds.get(job, 60) * 0.9, time.monotonic() - started)
        workplace.note(job, number, status, output)
        workplace.assert_sound()
        drafts.update(workplace.drafts())
    workplace.let_two_hours_pass()
    assert [workplace.run(job)[0] for job in JOBS] == [0] * len(JOBS)
    assert not workplace.drafts()
    finished = sum(map(len, workplace.acknowledged.values()))
    print(f"kills: {killed.total()} killed, {finished} finished and kept, {len(drafts)} drafts left and then deleted")


def full(folder):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    subprocess.run([*own_mounts, sys.executable, "-m", __spec__.name, "on_tmpfs"], cwd=CHECKOUT, check=True)


def on_tmpfs(folder):
    assert os.readlink("/proc/self/ns/mnt") != os.environ["OUTER_MOUNTS"], "run `full`, which makes the namespace"
    disk = folder / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", ROOMY, "tmpfs", disk], check=True)
    try:
        workplace = settle(disk, folder / "transcripts")
        trials = list(product((leave_pages, leave_inodes), range(6), JOBS))
        for leave, free, job in trials:
            leave(disk, free)
            workplace.run(job)
            workplace.assert_sound()
            assert not workplace.drafts()
            resize(disk, ROOMY)
        stored = sum(map(len, workplace.acknowledged.values()))
        assert 0 < stored < len(trials)
        assert [workplace.run(job)[0] for job in JOBS] == [0] * len(JOBS)
        print(f"full: {len(trials)} runs with 0 to 5 pages or inodes free, {len(trials) - stored} could not write")
    finally:
        os.chdir(folder)
        subprocess.run(["umount", disk], check=True)


def leave_pages(disk, free):
    usage = os.statvfs(disk)
    resize(disk, f"nr_blocks={usage.f_blocks - usage.f_bfree + free}")


def leave_inodes(disk, free):
    usage = os.statvfs(disk)
    resize(disk, f"nr_inodes={usage.f_files - usage.f_ffree + free}")


def resize(disk, limits):
    subprocess.run(["mount", "--options-mode", "ignore", "-o", f"remount,{limits}", disk], check=True)


def crowd(folder):
    workplace, rounds = settle(folder, folder / "transcripts"), 5
    jobs = ["hook"] * 16 + ["ledger", "pin"] * 10
    for _ in range(rounds):
        workplace.run_together(jobs)
        workplace.assert_sound()
    assert sum(map(len, workplace.acknowledged.values())) == rounds * len(jobs)
    print(f"crowd: {rounds} rounds of 16 hooks and 20 writers at once, all {rounds * len(jobs)} kept")


if __name__ == "__main__":
    kept = {name: os.environ[name] for name in ("PATH", "OUTER_MOUNTS") if name in os.environ}
    os.environ.clear()
    with suppress(OSError):
        os.environ["OUTER_MOUNTS"] = os.readlink("/proc/self/ns/mnt")
    os.environ.update(kept)
    trials = {trial.__name__: trial for trial in (kills, full, on_tmpfs, crowd)}
    for name in sys.argv[1:] or ["kills", "full", "crowd"]:
        with tempfile.TemporaryDirectory() as temporary:
            trials[name](Path(temporary).resolve())
            os.chdir(CHECKOUT)
