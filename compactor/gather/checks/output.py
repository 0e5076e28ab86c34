"""Reading what a check printed."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from msgspec import Struct

from compactor.gather.checks.names import distinct
from compactor.gather.checks.tool import Tool
from compactor.gather.checks.tools import general
from compactor.text.paths import base_name
from compactor.text.strings import head, one_line, printable

_START, _END = 12_000, 24_000  # errors come first and summaries last
_LONGEST_LINE = 400
_MOST_BETWEEN = 50


class Reading(Struct):
    tool: Tool | None = None
    failed: bool = False
    passed: bool = False
    count: int = 0  # of failing tests or errors, where the tool says
    tests: list[str] = []
    error: str = ""
    summary: str = ""  # the line that proves the failure
    is_fault: bool = False  # the error is a compiler's or a linter's


class Output:
    def __init__(self, text: str, echoed: Sequence[str] = ()) -> None:
        """`echoed` is what the script itself prints, which is no check's word."""
        self.length = len(text.splitlines()) if len(text) < _END else text.count("\n")
        if len(text) > _START + _END:
            text = _abridged(text)
        text = _compiled(general.PREFIX).sub("\n", f"\n{printable(text)}")
        stripped = map(str.strip, text.splitlines())
        lines = [line if len(line) <= _LONGEST_LINE else head(line, _LONGEST_LINE) for line in stripped]
        starts = tuple(start for echo in echoed if "$" in echo and (start := echo.partition("$")[0].strip()))
        own = {echo.strip() for echo in echoed}
        self.lines = [line for line in lines if line and line not in own and not line.startswith(starts)]
        self.text = "\n".join(self.lines) + "\n"
        self._readings: dict[str, Reading] = {}

    def matches(self, pattern: str) -> list[re.Match[str]]:
        return _matches(pattern, self.lines)

    def read(self, tool: Tool) -> Reading:
        if tool.name not in self._readings:
            self._readings[tool.name] = self._read(tool) if self.may_be_of(tool) else Reading(tool)
        return self._readings[tool.name]

    def may_be_of(self, tool: Tool) -> bool:
        return any(map(self.text.__contains__, tool.cues))

    def _read(self, tool: Tool) -> Reading:
        lines = tool.prepare(self.lines) if tool.prepare else self.lines
        failures, faults, named = self.matches(tool.failed), self.matches(tool.fault), _matches(tool.test, lines)
        if not (failures or faults or named):
            return Reading(tool, passed=bool(self.matches(tool.passed)))
        reading = Reading(tool, failed=True, is_fault=bool(faults))
        reading.tests = distinct(_parts(match)[0] for match in named if _parts(match))
        counts = [int(part) for match in failures for part in _parts(match) if part.isdecimal() and len(part) < 9]
        reading.count = max(counts, default=0 if named else len({match.string for match in faults}))
        if failures:
            reading.summary = max(failures, key=lambda match: (bool(_parts(match)), len(match.string))).string.strip(
                "= "
            )
        # What follows the first failing test's name is likelier its error than what any test logged before.
        lines = lines[lines.index(named[0].string) :] if named else lines
        lines = tool.explain(self.lines) if tool.explain else lines
        patterns = [tool.fault, *tool.error]
        reading.error = _error_in(lines, patterns) or ("" if tool.explain else _error_in(self.lines, patterns))
        reading.error = reading.error or _error_in(lines, general.ERRORS[:-1])
        return reading

    def error(self, patterns: Iterable[str] = ()) -> str:
        """The line that best says what is wrong."""
        return _error_in(self.lines, [*patterns, *general.ERRORS])

    @property
    def last_words(self) -> str:
        noise = _compiled(general.NOISE)
        return next((line for line in reversed(self.lines) if not noise.match(line)), "")

    @cached_property
    def runner_failed(self) -> bool:
        return bool(self.matches(general.RUNNER_FAILED))

    @cached_property
    def looks_failed(self) -> bool:
        return bool(self.matches(general.LIKELY_FAILED))

    def ran_nothing(self, has_failed: bool) -> bool:
        is_misuse = has_failed and len(self.lines) < 20 and self.matches(general.DID_NOT_START)
        return bool(is_misuse or self.matches(general.NO_TESTS))


def _abridged(text: str) -> str:
    """Both ends, and from between them the lines that say FAIL."""
    kept, at, end = [text[:_START].rpartition("\n")[0]], _START, len(text) - _END
    while len(kept) < _MOST_BETWEEN and (found := text.find("FAIL", at, end)) >= 0:
        start, at = text.rfind("\n", 0, found) + 1, text.find("\n", found) + 1 or end
        if at - start < _LONGEST_LINE:
            kept.append(text[start:at])
        elif at - start > _END:
            break
    return "\n".join([*kept, text[end:].partition("\n")[2]])


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _matches(pattern: str, lines: list[str]) -> list[re.Match[str]]:
    return list(filter(None, map(_compiled(pattern).match, lines))) if pattern else []


def _parts(match: re.Match[str]) -> list[str]:
    return [part for part in match.groups() if part]


def _error_in(lines: list[str], patterns: Iterable[str]) -> str:
    for pattern in filter(None, patterns):
        for at, match in enumerate(map(_compiled(pattern).match, lines)):
            if match:
                return _completed(_parts(match) or [match.string], lines, at)
    return ""


def _completed(parts: list[str], lines: list[str], at: int) -> str:
    """With its place before it and its other half after it, where a tool prints those on lines of their own."""
    before, after = "".join(lines[at - 1 : at]), [*lines[at + 1 : at + 4], ""]
    if len(parts) > 1:
        files = (line for line in reversed(lines[:at]) if " " not in line and "." in line)
        place = f"{next(files, 'line')}:{parts[0]}" if parts[0].isdigit() else parts[0]
        parts[0] = base_name(place.replace("\\", "/")).replace("(", ":").replace(":[", ":") + ":"
        parts += [line.partition("symbol:")[2] for line in after if "symbol: " in line]  # javac
    elif after[0].startswith("--> "):
        parts.insert(0, base_name(after[0][4:]).rpartition(":")[0] + ":")
    elif before.endswith("━━"):
        path, _, rule = before.rstrip("━ ").removesuffix("FIXABLE").partition(" ")
        parts = [f"{path}:", *parts, f"({base_name(rule.strip())})"]
    elif "panicked at" in lines[at] and lines[at].endswith(":"):
        parts = [after[0], *(line for line in after[1:] if line.startswith(("left:", "right:")))]
    elif after[0].startswith(("Received", "Actual:", "got:", "But was:")) or parts[0].endswith(":"):
        parts.append(after[0])
    return one_line(" ".join(parts))
