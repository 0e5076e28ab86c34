"""Time of Claude Code's hook: on each session of CORPUS, on 200 MB, after 1 MB more, and past its deadline.

    python tests/benchmarks/hook_speed.py CORPUS [--keep DIR]

Needs Linux, and 1 GB of disk. Exits 1 past a limit.
"""

import gzip
import json
import shutil
from statistics import median

from speed import COMPACTOR, chained_lines, measure, run, transcript

from compactor.hook import DEADLINE

APPENDS = 7
MOST_FOR_A_SESSION = 1.0  # seconds
MOST_FOR_AN_APPEND = 1.5  # times a snapshot of 2 MB
LAST_REQUEST = "Rename the quarterly ledger export to statements."


def hook(path, home):
    """What the host runs after a compaction. Its output is the text that it injects."""
    payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": path.stem}
    payload |= {"transcript_path": str(path), "cwd": str(home)}
    usage = measure([COMPACTOR, "hook", "claude-code"], home, json.dumps(payload))
    return usage._replace(output=json.loads(usage.output)["hookSpecificOutput"]["additionalContext"])


def is_partial(usage):
    return "This record is partial" in usage.output


def grow(path, lines, megabytes):
    with path.open("ab") as out:
        end = out.tell() + (megabytes << 20)
        while out.tell() < end:
            out.write(next(lines))


def sessions(corpus, home):
    times = []
    for source in sorted(corpus.glob("cc-*.jsonl.gz")):
        path = home / source.stem
        path.write_bytes(gzip.decompress(source.read_bytes()))
        times.append(hook(path, home).cpu)
        path.unlink()
    print(f"{len(times)} sessions: median {median(times):.2f} s, slowest {max(times):.2f} s")
    return max(times) < MOST_FOR_A_SESSION


def appends(path, lines, small, home):
    grow(path, lines, 200)
    cold = hook(path, home)
    print(f"200 MB, no cache: {cold.cpu:.2f} s, {cold.peak_mb:.0f} MB, {'partial' if is_partial(cold) else 'whole'}")
    pairs = []
    for _ in range(APPENDS):
        grow(path, lines, 1)
        pairs.append((hook(path, home).cpu, measure([COMPACTOR, "snapshot", small], home).cpu))
    ratio = median(ours / other for ours, other in pairs)
    print(f"1 MB more: {median(ours for ours, _ in pairs):.2f} s, {ratio:.2f} x a snapshot of 2 MB")
    return not is_partial(cold) and ratio <= MOST_FOR_AN_APPEND


def deadline(path, lines, home):
    grow(path, lines, 700)
    with path.open("a") as out:
        print(json.dumps({"type": "user", "message": {"role": "user", "content": LAST_REQUEST}}), file=out)
    shutil.rmtree(home / "state")
    late = hook(path, home)
    has_end = LAST_REQUEST in late.output
    said = f"{'partial' if is_partial(late) else 'whole'}, {'with' if has_end else 'without'} the last request"
    print(f"{path.stat().st_size >> 20} MB, no cache: {late.wall:.1f} s by the clock, {late.peak_mb:.0f} MB, {said}")
    return has_end and late.wall < DEADLINE


def benchmark(corpus, folder, home):
    path, lines, small = home / "chained.jsonl", chained_lines(corpus), transcript(corpus, folder, 2)
    return all([sessions(corpus, home), appends(path, lines, small, home), deadline(path, lines, home)])


if __name__ == "__main__":
    run(benchmark, __doc__)
