"""CPU time and memory of `compactor snapshot`, beside a reference process.

    python tests/benchmarks/speed.py CORPUS [--keep DIR]

The reference imports pydantic, jinja2 and tiktoken, uses the first two once, and passes each line to json.loads.
The transcripts are CORPUS's Claude Code sessions, chained into one conversation. Needs Linux. Exits 1 past a limit.
"""

import argparse
import gzip
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMPACTOR = Path(sys.executable).with_name("compactor")
SIZES = {2: (9, 2, 80), 200: (3, 3, 200)}  # megabytes: runs, and the limits of the ratio and of memory
IDS = re.compile(rb'("(?:uuid|parentUuid|logicalParentUuid|id|tool_use_id)": ?"[^"]+)"')
REFERENCE = """
import json, sys, jinja2.sandbox, pydantic, tiktoken
class Fact(pydantic.BaseModel):
    text: str
jinja2.sandbox.SandboxedEnvironment().from_string("{{ f.text }}").render(f=Fact(text=""))
for line in open(sys.argv[1], "rb"):
    json.loads(line)
"""


class Usage(NamedTuple):
    cpu: float
    wall: float
    peak_mb: float
    output: str


def chained_lines(corpus):
    """One endless conversation, with fresh ids each time round."""
    last = None
    for copy, source in enumerate(itertools.cycle(sorted(corpus.glob("cc-[01]*.jsonl.gz")))):
        for line in IDS.sub(rb'\1-%d"' % copy, gzip.decompress(source.read_bytes())).splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if "sessionId" in record:
                record["sessionId"] = "chained"
            if "uuid" in record and not record.get("isSidechain"):
                record["logicalParentUuid" if record.get("logicalParentUuid") else "parentUuid"] = last
                last = record["uuid"]
            yield json.dumps(record, separators=(",", ":")).encode() + b"\n"
    sys.exit(f"{corpus}: no Claude Code sessions")


def transcript(corpus, folder, megabytes):
    path = folder / f"{megabytes}mb.jsonl"
    if not path.exists() or path.stat().st_size < megabytes << 20:
        lines = chained_lines(corpus)
        with path.open("wb") as out:
            while out.tell() < megabytes << 20:
                out.write(next(lines))
    return path


def measure(command, home, stdin=""):
    """In an empty environment, whose home and project are the throwaway folder `home`."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "COMPACTOR_HOME": str(home / "state")}
    start = time.monotonic()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=home, env=environment
    ) as process:
        process.stdin.write(stdin.encode())
        process.stdin.close()
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):  # 1: an invariant overflowed
        sys.exit(f"failed: {command}")
    return Usage(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024, output)


def run(benchmark, description):
    """Call `benchmark(corpus, folder for transcripts, throwaway home)`, which says whether the limits hold."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--keep", type=Path, help="keep the long transcripts here, and reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        sys.exit(not benchmark(arguments.corpus, folder, Path(scratch)))


def compare(corpus, folder, home):
    holds = True
    for size, (runs, most_ratio, most_mb) in SIZES.items():
        path = transcript(corpus, folder, size)
        commands = [COMPACTOR, "snapshot", path], [sys.executable, "-c", REFERENCE, path]
        pairs = [[measure(command, home) for command in commands] for _ in range(runs)]
        cpu, ratio = median(ours.cpu for ours, _ in pairs), median(ours.cpu / other.cpu for ours, other in pairs)
        peak = max(ours.peak_mb for ours, _ in pairs)
        print(f"{size:4} MB  {cpu:5.2f} s  {ratio:4.2f} x the reference (limit {most_ratio})  {peak:3.0f} MB")
        holds &= ratio <= most_ratio and peak <= most_mb
    return holds


if __name__ == "__main__":
    run(compare, __doc__)
