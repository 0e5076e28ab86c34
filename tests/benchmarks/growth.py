"""Whether CPU time grows linearly with messages, facts and files.

    python tests/benchmarks/growth.py [SORT...]

It times `compactor.snapshot` on 10,000 and 100,000 of each sort. Exits 1 if the ratio is over 15.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

import compactor
from tests.claude_session import ClaudeSession

COUNTS = (10_000, 100_000)
LIMIT = 15


def name(number):
    """Three made-up words, so that no two facts are taken for one."""
    chance = random.Random(number)
    return ["".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)) for _ in range(3)]


def message(session, words, number):
    text = " ".join(words)
    return session.agent(f"The {text} was stale, so I rebuilt it.") if number % 2 else session.user(f"Look at {text}.")


def task(session, words, number):
    created = f"Task #{number} created successfully: Port the {' '.join(words)}"
    session.tool("TaskCreate", {"subject": " ".join(words)}, created)


def failure(session, words, number):
    output = f"FAILED tests/test_{words[0]}.py::test_{words[1]} - assert {number} == 0\n1 failed in 0.1s"
    session.bash(f"pytest tests/test_{words[0]}.py", output, 1)


SORTS = {
    "messages": message,
    "rules": lambda session, words, _: session.user(f"Never edit the {' '.join(words)}."),
    "tasks": task,
    "writes": lambda session, words, number: session.bash(
        f"gh issue create --title '{' '.join(words)}'", f"https://example.com/acme/shop/issues/{number}"
    ),
    "tool-writes": lambda session, words, number: session.tool(
        "mcp__crm__create_ticket", {"title": " ".join(words)}, f'{{"id": "T-{number}"}}'
    ),
    "failures": failure,
    "files": lambda session, words, _: session.edit(f"{words[0][:2]}/{words[1]}/{words[2]}.py"),
}


def seconds(add, count, path):
    session = ClaudeSession().user("Move the shop to the new warehouse system.")
    for number in range(count):
        add(session, name(number), number)
    session.write(path)
    del session
    start = time.process_time()
    compactor.snapshot(path)
    return time.process_time() - start


def main():
    worst = 0
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "session.jsonl")
        for sort in sys.argv[1:] or SORTS:
            seconds(SORTS[sort], 100, path)  # so that imports are not counted
            few, many = (seconds(SORTS[sort], count, path) for count in COUNTS)
            print(f"{sort:12} {few:6.2f} s {many:6.2f} s {many / few:5.1f} x", flush=True)
            worst = max(worst, many / few)
    sys.exit(worst > LIMIT)


if __name__ == "__main__":
    main()
