"""Fuzz every reader. It needs `pip install atheris`.

    python -m tests.benchmarks.fuzz_readers -max_total_time=60 -timeout=5

An input is either a list of changes to the fields of a real session, or bytes spliced into its file.
"""

import ast
import json
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["compactor"]):
    import compactor
    from compactor import hosts
    from compactor.transcript.transcript import Transcript
    from tests.transcript.mutations import read_or_refuse, slots, vocabulary
    from tests.transcript.sessions import SESSIONS, jsonl

    READERS = [Transcript([], hosts.READERS).reader_class(format) for format in SESSIONS]


def literals():
    """The short strings in the readers' source: record types, field names and wordings."""
    package = Path(compactor.__file__).parent
    paths = [*package.glob("reading/*.py"), *package.glob("hosts/*/*.py")]
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
    values = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return {value for value in values if isinstance(value, str) and len(value) < 60}


WORDS = sorted({*vocabulary(), *literals()})


def pick(data, choices):
    return choices[data.ConsumeIntInRange(0, len(choices) - 1)]


def any_value(data, depth=3):
    match data.ConsumeIntInRange(0, 7 if depth else 4):
        case 0:
            return pick(data, [None, True, False, 0, 1, -1, 10**30, 1.5, ""])
        case 1 | 2:
            return pick(data, WORDS)
        case 3:
            return pick(data, WORDS) + data.ConsumeUnicode(data.ConsumeIntInRange(0, 40)) + pick(data, WORDS)
        case 4:  # long and repetitive, to show a slow pattern
            return pick(data, WORDS) + (data.ConsumeUnicode(3) + pick(data, WORDS)[:20]) * 3000
        case 5:
            return [any_value(data, depth - 1) for _ in range(data.ConsumeIntInRange(0, 3))]
        case 6:
            return json.dumps(any_value(data, depth - 1))
    return {pick(data, WORDS): any_value(data, depth - 1) for _ in range(data.ConsumeIntInRange(0, 3))}


def fuzz(raw):
    data = atheris.FuzzedDataProvider(raw)
    records = json.loads(json.dumps(pick(data, list(SESSIONS.values()))()))
    if data.ConsumeIntInRange(0, 4) == 0:
        saved = jsonl(records) if data.ConsumeBool() else json.dumps(records, indent=1).encode()
        start = data.ConsumeIntInRange(0, len(saved))
        end = data.ConsumeIntInRange(start, len(saved))
        read_or_refuse(saved[:start] + data.ConsumeBytes(200) + saved[end:])
        return
    for _ in range(data.ConsumeIntInRange(1, 6)):
        holder, key = pick(data, list(slots(records)))
        holder[pick(data, WORDS) if isinstance(holder, dict) and data.ConsumeBool() else key] = any_value(data)
    read_or_refuse(records)


if __name__ == "__main__":
    atheris.Setup(sys.argv, fuzz)
    atheris.Fuzz()
