"""Reading what a check printed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from compactor.gather.checks.tool import Tool
from compactor.gather.paths import base_name
from compactor.text import head, one_line, printable

_START, _END = 12_000, 24_000  # errors come first and summaries last
_LONGEST_LINE = 400
MOST_TESTS = 20

# What task runners, `grep -n` and CI logs put before each line.
_PREFIX = (
    r"(?m)^(?:[@\w/.-]{1,60}:[\w:-]{1,30}: (?=[^a-z])|[\w/-]{1,60} (?:test|build|lint|typecheck): |\d{1,6}[:-](?=\D))"
)

_FAILED = (
    r"(?:npm (?:ERR!|error) (?:Lifecycle script|Test failed|code ELIFECYCLE)|ELIFECYCLE |error Command failed with exit"
    r"|error: script \".*\" exited with|g?make(?:\[\d+\])?: \*\*\* .*Error \d|error: Recipe .* failed|rake aborted!"
    r"|task: Failed to run task|(?:\[.*\] )?ERROR task failed|ERROR +run failed: command)"
)
_LIKELY_FAILED = (
    r"Traceback \(most recent call|(?:FAIL(?:ED)?|error|Error|ERROR|panic|fatal)\b(?::| \S)"
    r"|.*\b[1-9]\d* (?:tests? )?failed\b"
)
_ERRORS = (
    r"((?:\w+\.)*\w+(?:Error|Exception)\b(?: \[\w+\])?: .*)",
    r"(?!npm |g?make|error Command|error: script|error: Recipe)(.*\b(?:[Ee]rror|ERROR|panic|fatal)(?:\[\w+\])?: .*)",
    r"(?!npm |g?make|ELIFECYCLE|[>$] )(.*(?:\bFAIL|\b[Ff]ailed\b|✗|✘|❌|\bERROR\b|[Cc]annot |not found).*)",
)
_DID_NOT_RUN = (
    r"(?:.*: )?(?:command not found|\S+: (?:command )?not found$|No module named '?\w+'?$|No rule to make target)"
    r"|npm (?:ERR!|error) (?:Missing script|code ENOENT)|error: (?:Failed to spawn|Script not found|unexpected argument)"
    r"|ERROR: (?:file or directory )?not found|.*error: unrecognized arguments"
    r"|=* ?no tests ran|No tests? (?:files )?found"
    r"|error: could not find `Cargo.toml`|.*is not recognized as|.*ERR_PNPM_NO_SCRIPT"
    r"|go: cannot find main module"
)


@dataclass(slots=True)
class Reading:
    tool: Tool | None = None
    failed: bool = False
    passed: bool = False
    count: int = 0  # of failing tests or errors, where the tool says
    tests: list[str] = field(default_factory=list)
    error: str = ""
    summary: str = ""  # the line that proves the failure
    is_fault: bool = False  # the error is a compiler's or a linter's


class Output:
    def __init__(self, text: str) -> None:
        if len(text) > _START + _END:
            text = text[:_START].rpartition("\n")[0] + "\n" + text[-_END:].partition("\n")[2]
        text = _compiled(_PREFIX).sub("", printable(text))
        self.lines = [head(line.strip(), _LONGEST_LINE) for line in text.splitlines() if line and not line.isspace()]
        self.text = "\n".join(self.lines) + "\n"
        self._readings: dict[str, Reading] = {}

    def matches(self, pattern: str) -> list[re.Match[str]]:
        return list(filter(None, map(_compiled(pattern).match, self.lines))) if pattern else []

    def read(self, tool: Tool) -> Reading:
        if tool.name not in self._readings:
            is_cued = any(cue in self.text for cue in tool.cues)
            self._readings[tool.name] = self._read(tool) if is_cued else Reading(tool)
        return self._readings[tool.name]

    def _read(self, tool: Tool) -> Reading:
        failures, faults = self.matches(tool.failed), self.matches(tool.fault)
        tests = _distinct(_parts(match)[0] for match in self.matches(tool.test) if _parts(match))
        if not (failures or faults or tests):
            return Reading(tool, passed=bool(self.matches(tool.passed)))
        counts = [int(part) for match in failures for part in _parts(match) if part.isdecimal() and len(part) < 9]
        summary = next((match.string for match in failures if _parts(match)), failures[0].string if failures else "")
        error = self.error([tool.fault, *tool.error])
        count = max(counts, default=len({match.string for match in faults}))
        return Reading(tool, True, False, count, tests[:MOST_TESTS], error, summary.strip("= "), bool(faults))

    def error(self, patterns: Iterable[str] = ()) -> str:
        """The line that best says what is wrong."""
        for pattern in (*patterns, *_ERRORS):
            if found := self.matches(pattern):
                return self._completed(found[0])
        return ""

    def _completed(self, match: re.Match[str]) -> str:
        """With the place before it or the other half after it, where tools print those on lines of their own."""
        parts = _parts(match) or [match.string]
        at = self.lines.index(match.string)
        after = [*self.lines[at + 1 : at + 4], ""]
        if len(parts) > 1:
            files = (line for line in reversed(self.lines[:at]) if re.fullmatch(r"\S+\.\w+", line))
            place = f"{next(files, 'line')}:{parts[0]}" if parts[0].isdigit() else parts[0]
            parts[0] = base_name(place.replace("\\", "/")).replace("(", ":").replace(":[", ":") + ":"
        elif after[0].startswith("--> "):
            parts.insert(0, base_name(after[0][4:]).rpartition(":")[0] + ":")
        elif "panicked at" in match.string and parts[0].endswith(":"):
            parts = [after[0], *(line for line in after[1:] if line.startswith(("left:", "right:")))]
        elif after[0].startswith(("Received", "Actual:", "got:", "But was:")) or parts[0].endswith(":"):
            parts.append(after[0])
        return one_line(" ".join(parts))

    @property
    def runner_failed(self) -> bool:
        return bool(self.matches(_FAILED))

    @property
    def looks_failed(self) -> bool:
        return bool(self.matches(_LIKELY_FAILED))

    @property
    def did_not_run(self) -> bool:
        return len(self.lines) < 20 and bool(self.matches(_DID_NOT_RUN))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _parts(match: re.Match[str]) -> list[str]:
    return [part for part in match.groups() if part]


def short_name(test: str) -> str:
    """A test's own name, without its file, class or suite."""
    name, bracket, case = test.partition("[")
    for separator in ("::", " > ", " › ", "#"):
        name = name.rpartition(separator)[2] or name
    if " " not in name and not name.endswith(".py") and "/" not in name:
        name = name.rpartition(".")[2] if len(name.rpartition(".")[2]) > 5 else name
    return name + bracket + case


def _distinct(tests: Iterable[str]) -> list[str]:
    """Tools name a failing test more than once. The fullest spelling is kept."""
    found = list(dict.fromkeys(tests))[: MOST_TESTS * 5]
    return [test for test in found if not any(_is_fuller(other, test) for other in found)]


def _is_fuller(other: str, test: str) -> bool:
    if len(other) <= len(test):
        return False
    return other.replace("::", ".").endswith((f".{test}", f" {test}")) or other.startswith(f"{test}/")
