"""Fuzz the shell parser and the readers of tool output. Needs `pip install atheris`.

    python tests/benchmarks/fuzz_commands.py -max_total_time=60 -timeout=2

An input is a script, a NUL, and its output. Nothing may raise, and every fact must be on one line.
`--hostile` instead times inputs that are built to be slow, at two sizes: the time must grow no faster than the size.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["compactor.gather"]):
    from compactor.pipeline import facts_of, fold

from compactor.core.events import Setting, ToolCall, ToolResult
from compactor.policy.load import load_policy

POLICY = load_policy("coding")
OUTPUTS = Path(__file__).resolve().parents[1] / "gather" / "outputs"
SCRIPTS = [
    "cd a && for f in x y; do sed -i s/a/b/ $f; done; git mv a b; git checkout -b c && git push | tail -1",
    "gh pr create -t \"$(cat <<'E'\nx\nE\n)\" || echo no; tsc 2>&1 | grep -c error > log; tail log",
    "python - <<E\np = 'a'\nopen(p, 'w').write('')\nE\nbash -lc 'set -e; make test'; echo \"exit $?\"",
]
SLOW_SCRIPTS = [
    "(",
    "$(",
    '"$(',
    "a|",
    "a&&",
    "<<E ",
    "`",
    "x=$x$x;",
    "cd a;",
    "sh -c ",
    "[[ ",
    "pytest;",
    "a ",
    "rm a;",
]
SLOW_OUTPUTS = [
    "a",
    "a.",
    "1 ",
    "1 a, ",
    ".",
    "a:",
    "a:1",
    " ",
    "a/",
    "FAIL a",
    "E",
    "_",
    "● ",
    "a > ",
    "1) [",
    "(1",
    "\t",
]


def facts(script, output, code=1):
    events = [Setting(1, "cwd", "/srv/shop")]
    for line, text in enumerate(output.split("\0")[:3], 2):
        events += [
            ToolCall(line, "c", "Bash", {}, script),
            ToolResult(line, "c", text, "error" if code else "ok", code),
        ]
        code = 0
    return facts_of(fold(events, POLICY), POLICY)


def try_one(data):
    script, _, output = data.decode(errors="replace").partition("\0")
    for fact in facts(script, output, len(data) % 2):
        assert "\n" not in fact.text + fact.brief + fact.aside


def seconds(script, output):
    start = time.process_time()
    facts(script, output)
    return time.process_time() - start


def time_hostile():
    from compactor.gather.checks.tools import tool_table

    cues = "\n".join(cue for tool in tool_table().tools for cue in tool.cues) + "\n"
    seconds("make ci", cues)
    for piece in SLOW_SCRIPTS:
        small, large = (seconds(piece * (size // len(piece)) + " x", "") for size in (10_000, 90_000))
        print(f"script {piece!r:10} 10 KB {small:.3f} s, 90 KB {large:.3f} s")
    for piece in SLOW_OUTPUTS:
        line = piece * (390 // len(piece)) + "\n"
        small, large = (seconds("make ci", cues + line * count) for count in (10, 10_000))
        print(f"output {piece!r:10} 4 KB {small:.3f} s, 4 MB {large:.3f} s")


if __name__ == "__main__":
    if "--hostile" in sys.argv:
        sys.exit(time_hostile())
    with tempfile.TemporaryDirectory() as corpus:
        recordings = (re.split(r"(?m)^\$\$ (.*)\n\$\$ exit \d+\n", path.read_text()) for path in OUTPUTS.rglob("*.txt"))
        seeds = [f"{parts[1]} | tail\0{parts[2]}\0{parts[4]}" for parts in recordings] + SCRIPTS
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed)
        atheris.Setup([*sys.argv, corpus], try_one)
        atheris.Fuzz()
