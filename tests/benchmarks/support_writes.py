"""Does every successful write of a support run fit in the budget, with its tool name and record id?

    python tests/benchmarks/support_writes.py FOLDER [--budget 2048b] [--show]

FOLDER holds JSON lists of OpenAI chat messages. The writes are found here without the policy's verbs: they are the
calls whose names do not start like a read, and whose results do not start with "Error".
"""

import argparse
import json
import re
import sys
from pathlib import Path

import compactor

READS = ("get", "find", "search", "list", "think", "calculate")


def successful_writes(messages):
    """Each one's tool, and its record's id: the result's first value, or its first word with a digit in it."""
    calls = {}
    for message in messages:
        calls |= {call["id"]: call["function"]["name"] for call in message.get("tool_calls") or []}
        if message["role"] != "tool":
            continue
        name, result = calls[message["tool_call_id"]], message["content"]
        if not name.startswith(READS) and not result.startswith("Error"):
            values = json.loads(result).values() if result.startswith("{") else re.findall(r"\w*\d\w*", result)
            yield name, str(next(iter(values), ""))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", default="2048b")
    parser.add_argument("--show", action="store_true", help="print each snapshot")
    options = parser.parse_args()
    runs = total = kept = claimed = largest = broken = 0
    for path in sorted(options.folder.glob("*.json")):
        snapshot = compactor.snapshot(path, policy="support", budget=options.budget)
        done = [line.split() for line in snapshot.text.splitlines() if line.startswith("- done: ")]
        writes = list(successful_writes(json.loads(path.read_text(encoding="utf-8"))))
        missing = [write for write in writes if not any({*filter(None, write)} <= {*line} for line in done)]
        runs, total, kept = runs + 1, total + len(writes), kept + len(writes) - len(missing)
        claimed += sum(fact.evidence.status == "done" for fact in snapshot.facts if fact.evidence)
        largest, broken = max(largest, snapshot.size.bytes), broken + len(snapshot.broken)
        print(f"{path.name}: {len(writes)} writes, {snapshot.size.bytes} bytes", *(f"MISSING {m}" for m in missing))
        if options.show:
            print(snapshot.text, end="\n\n")
    print(f"{runs} runs: {kept} of {total} writes shown, {claimed} reported done, {broken} invariants broken,", end=" ")
    print(f"at most {largest} bytes")
    return 0 if total and kept == total == claimed else 1


if __name__ == "__main__":
    sys.exit(main())
