"""CPU time of the hooks that run on every request or tool call, beside `python -c pass`.

    python tests/benchmarks/light_paths.py [ROUNDS]

It installs into a throwaway home, and times the installed commands with their shell. Exits 1 past 3× the reference.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from compactor.core.marker import OPENING
from compactor.hook.expiring import DAY, ExpiringText
from compactor.hosts.setups import setup_of
from compactor.install.changes import install

LIMIT = 3
HISTORY = [{"role": "model", "content": "The totals agree with the invoice. " * 30}] * 200  # 200 KB


def installed(host, event, folder):
    location = setup_of(host).hook_locations(folder)["user"]
    install(host, setup_of(host), "user", folder, dry_run=False)
    return location.commands(location.path.read_text())[event]


def cpu_seconds(command, payload):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, input=json.dumps(payload), stdout=subprocess.PIPE, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def cases(folder):
    """Each one's command, its payload, and whether it injects."""
    gemini, copilot = installed("gemini-cli", "BeforeModel", folder), installed("copilot-cli", "postToolUse", folder)
    compacted = {}

    def run_hook(event, payload):
        payload["llm_request"]["messages"] += HISTORY
        compacted.update(payload)
        return cpu_seconds(gemini, payload)[1]

    setup_of("gemini-cli").simulate_compaction(
        run_hook, folder, "Add discounts to the cart. Never edit files under migrations/."
    )
    tool_result = {"toolResult": {"textResultForLlm": "ok\n" * 3000}}
    return {
        "python -c pass": ([sys.executable, "-c", "pass"], {}, False),
        "gemini-cli, nothing to do": (gemini, compacted | {"llm_request": {"messages": HISTORY}}, False),
        "gemini-cli, cached text": (gemini, compacted, True),
        "copilot-cli, nothing to do": (copilot, tool_result | {"sessionId": "idle"}, False),
        "copilot-cli, pending text": (copilot, tool_result | {"sessionId": "compacted"}, True),
    }


def measure(folder, rounds):
    chosen = cases(folder)
    times = {name: [] for name in chosen}
    for _ in range(rounds):  # in turns, so that other load falls on all alike
        ExpiringText("copilot-cli", "compacted").write(OPENING + "x" * 4000, DAY)
        for name, (command, payload, injects) in chosen.items():
            seconds, output = cpu_seconds(command, payload)
            assert (OPENING in output) == injects, f"{name}: {output}"
            times[name].append(seconds)
    return {name: median(seconds) for name, seconds in times.items()}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=scratch)
        times = measure(Path(scratch), rounds=int(sys.argv[1]) if sys.argv[1:] else 100)
    reference = times["python -c pass"]
    for name, seconds in times.items():
        print(f"{name:28}{seconds * 1000:6.1f} ms{seconds / reference:6.2f}×")
    sys.exit(max(times.values()) > LIMIT * reference)


if __name__ == "__main__":
    main()
