"""Reading what a check printed."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.gather.checks.layouts import LAYOUTS
from compactor.gather.checks.names import distinct
from compactor.gather.checks.tools import NO_TOOL, Strings, Tool
from compactor.text.paths import base_name
from compactor.text.strings import head, holds_any, one_line, printable

_START, _END = 12_000, 24_000  # errors come first and summaries last
_LONGEST_LINE = 400
_MOST_BETWEEN = 50
_PASS_MARK = r"^(?:[✓✔√]|--- PASS:|PASS |\(pass\))| PASSED\b| \.\.\. ok$"


class _Patterns(Struct, forbid_unknown_fields=True):
    """data/check_output.toml explains each field."""

    prefix: Strings
    runner_failed: Strings
    noise: Strings
    likely_failed: Strings
    errors: Strings
    vague_errors: Strings
    did_not_start: Strings
    no_tests: Strings


@cache
def _general() -> _Patterns:
    patterns = convert(load_table("check_output"), _Patterns)
    patterns.noise += patterns.runner_failed
    noise = "|".join(patterns.noise)
    patterns.errors = tuple(error.replace("{noise}", noise) for error in patterns.errors)
    patterns.vague_errors = tuple(error.replace("{noise}", noise) for error in patterns.vague_errors)
    return patterns


@cache
def _line_prefix() -> re.Pattern[str]:
    return re.compile(rf"\n(?:{'|'.join(_general().prefix)})")


class Reading(Struct):
    """What an output says, if it is that tool's."""

    tool: Tool = NO_TOOL
    failed: bool = False
    passed: bool = False
    count: int = 0  # of failing tests or errors, where the tool says
    tests: list[str] = []
    error: str = ""
    summary: str = ""  # the line that proves the failure
    is_fault: bool = False  # the error is a compiler's or a linter's


class Output:
    def __init__(self, text: str, echoed: Sequence[str] = ()) -> None:
        """`echoed` is what the script itself prints, which is left out."""
        self.length = len(text.splitlines()) if len(text) < _END else text.count("\n")
        if len(text) > _START + _END:
            text = _abridged(text)
        text = _line_prefix().sub("\n", f"\n{printable(text)}")
        stripped = map(str.strip, text.splitlines())
        lines = [line if len(line) <= _LONGEST_LINE else head(line, _LONGEST_LINE) for line in stripped]
        starts = tuple(start for echo in echoed if "$" in echo and (start := echo.partition("$")[0].strip()))
        own = {echo.strip() for echo in echoed}
        self.lines = [line for line in lines if line and line not in own and not line.startswith(starts)]
        self.text = "\n".join(self.lines) + "\n"
        self._readings: dict[str, Reading] = {}

    def has(self, *patterns: str) -> bool:
        return bool(_matches(patterns, self.lines))

    def shows_passed(self, name: str) -> bool:
        """Whether a line reports that this test, or this file of tests, passed."""
        whole_name = rf"(?<!\w){re.escape(name)}(?= *$| +[(\[\d]| PASSED| \.\.\. )"
        return any(re.search(_PASS_MARK, line) and re.search(whole_name, line) for line in self.lines if name in line)

    def read(self, tool: Tool) -> Reading:
        if tool.name not in self._readings:
            self._readings[tool.name] = self._read(tool) if self.may_be_of(tool) else Reading(tool)
        return self._readings[tool.name]

    def may_be_of(self, tool: Tool) -> bool:
        return holds_any(self.text, tool.cues)

    def _read(self, tool: Tool) -> Reading:
        lines = LAYOUTS[tool.prepare](self.lines) if tool.prepare else self.lines
        summaries, faults = _matches(tool.failed, self.lines), _matches(tool.fault, self.lines)
        named = _matches(tool.test, lines)
        if not (summaries or faults or named):
            return Reading(tool, passed=self.has(*tool.passed))
        reading = Reading(tool, failed=True, is_fault=bool(faults), summary=_best_summary(summaries))
        reading.tests = distinct(_parts(match)[0] for match in named if _parts(match))
        counts = [int(part) for match in summaries for part in _parts(match) if part.isdecimal() and len(part) < 9]
        reading.count = max(counts, default=0 if named else len({match.string for match in faults}))
        # What follows the first failing test's name is likelier its error than what any test logged before.
        reading.error = self._error_of(tool, lines[lines.index(named[0].string) :] if named else lines)
        return reading

    def _error_of(self, tool: Tool, likeliest: list[str]) -> str:
        patterns = ["|".join(tool.fault), *tool.error]
        if tool.explain:
            return _error_in(LAYOUTS[tool.explain](self.lines), [*patterns, *_general().errors])
        error = _error_in(likeliest, patterns) or _error_in(self.lines, patterns)
        return error or _error_in(likeliest, _general().errors)

    def error(self, patterns: Iterable[str] = ()) -> str:
        """The line that best says what is wrong."""
        return _error_in(self.lines, [*patterns, *_general().errors, *_general().vague_errors])

    @property
    def plain_error(self) -> str:
        """A line that is surely an error."""
        return _error_in(self.lines, _general().errors)

    @property
    def last_line(self) -> str:
        """The last that is not noise."""
        return next((line for line in reversed(self.lines) if not _matches(_general().noise, [line])), "")

    @cached_property
    def runner_failed(self) -> bool:
        return self.has(*_general().runner_failed)

    @cached_property
    def looks_failed(self) -> bool:
        return self.has(*_general().likely_failed)

    def ran_nothing(self, has_failed: bool) -> bool:
        is_misuse = has_failed and len(self.lines) < 20 and self.has(*_general().did_not_start)
        return is_misuse or self.has(*_general().no_tests)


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


def _matches(patterns: Strings, lines: list[str]) -> list[re.Match[str]]:
    return list(filter(None, map(_any_of(patterns).match, lines))) if patterns else []


@cache
def _any_of(patterns: Strings) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def _best_summary(summaries: list[re.Match[str]]) -> str:
    """One with a count before one without, and then the longest."""
    best = max(summaries, key=lambda match: (bool(_parts(match)), len(match.string)), default=None)
    return best.string.strip("= ") if best else ""


def _parts(match: re.Match[str]) -> list[str]:
    return [part for part in match.groups() if part]


def _error_in(lines: list[str], patterns: Iterable[str]) -> str:
    for pattern in filter(None, patterns):
        for at, match in enumerate(map(re.compile(pattern).match, lines)):
            if match:
                return _completed(_parts(match) or [match.string], lines, at)
    return ""


def _completed(parts: list[str], lines: list[str], at: int) -> str:
    """With its place before it and its other half after it, where a tool prints those on lines of their own."""
    before, after = "".join(lines[at - 1 : at]), [*lines[at + 1 : at + 4], ""]
    if len(parts) > 1:
        parts[0] = _short_place(parts[0], lines[:at])
        parts += [line.partition("symbol:")[2] for line in after if "symbol: " in line]  # javac
    elif after[0].startswith("--> "):  # rustc, ruff
        parts.insert(0, base_name(after[0][4:]).rpartition(":")[0] + ":")
    elif before.endswith("━━"):  # Biome
        path, _, rule = before.rstrip("━ ").removesuffix("FIXABLE").partition(" ")
        parts = [f"{path}:", *parts, f"({base_name(rule.strip())})"]
    elif "panicked at" in lines[at] and lines[at].endswith(":"):
        parts = [after[0], *(line for line in after[1:] if line.startswith(("left:", "right:")))]
    elif after[0].startswith(("Received", "Actual:", "got:", "But was:")) or parts[0].endswith(":"):
        parts.append(after[0])
    return one_line(" ".join(parts))


def _short_place(place: str, earlier: list[str]) -> str:
    """As `file:line:`. ESLint gives only the line, below the name of the file."""
    if place.isdigit():
        files = (line for line in reversed(earlier) if " " not in line and "." in line)
        place = f"{next(files, 'line')}:{place}"
    return base_name(place.replace("\\", "/")).replace("(", ":").replace(":[", ":") + ":"
