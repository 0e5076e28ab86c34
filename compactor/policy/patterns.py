"""A policy's own patterns: compiled when first used, and bounded in time and memory."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.policy.models import Policy, Redaction
from compactor.policy.timer import OWN_SECONDS, PROJECT_SECONDS, Timer
from compactor.system.checked_files import file_error
from compactor.text.masks import with_masks
from compactor.text.redact import Redactor

if TYPE_CHECKING:
    import regex

_LARGEST_TOTAL = 150_000  # of all patterns, once their repeats are written out: about 40 MB


def timer_for(policy: Policy) -> Timer:
    return Timer(policy.name, PROJECT_SECONDS if policy.from_project else OWN_SECONDS)


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex

    return regex.compile(pattern, cache_pattern=False)


def matches(pattern: str, text: str, timer: Timer) -> Iterator["regex.Match[str]"]:
    compiled, position = _compiled(pattern), 0
    while position <= len(text) and (match := compiled.search(text, position, timeout=timer.allowance())):
        position = max(match.end(), position + 1)
        if match[0]:
            yield match


def check_patterns(patterns: dict[str, str], path: Path) -> None:
    """Compiling has no time limit, so what would make it costly is refused first."""
    total = 0
    for key, pattern in patterns.items():
        # Verbose mode allows spaces and comments almost anywhere, which would hide the rest from these checks.
        if re.search(r"#.*\n", pattern):
            raise file_error(path, key, r"a pattern of several lines cannot hold #; write \x23")
        packed = "".join(pattern.split())
        if re.search(r"\(\?(?:[R&\d]|[+-]\d|P[>&])", packed):
            raise file_error(path, key, "a pattern cannot call itself or its groups")
        total += _unrolled_size(packed)
        if total > _LARGEST_TOTAL:
            raise file_error(path, key, "the repeats make the patterns too large; use smaller counts or fewer groups")
        try:
            _compiled(pattern)
        except Exception as error:  # besides its own error, `regex` lets out several built-in ones
            raise file_error(path, key, f"bad pattern: {error}") from error


def _unrolled_size(pattern: str) -> int:
    """At least its size once compiled. `regex` writes out each required repeat, and any group may hold any other."""
    repeats = [(group, int(count or 1)) for group, count in re.findall(r"(\)?)(?:\{(\d+)|\+)", pattern)]
    singles = sum(count for group, count in repeats if not group)
    longest_set = 1 + len(pattern) // 20  # a repeated set is copied whole, at far less than a node a member
    return (len(pattern) + singles * longest_set) * prod(count + 1 for group, count in repeats if group)


def redactor_for(policy: Policy) -> Redactor:
    return Redactor(masks_of(policy))


def masks_of(policy: Policy) -> list[Callable[[str], str]]:
    if not policy.redact:
        return []
    timer = timer_for(policy)
    return [lambda text: _masked(text, policy.redact, timer)]


def _masked(text: str, entries: list[Redaction], timer: Timer) -> str:
    """Every pattern sees the same text, so that none can multiply the masks of another."""
    spans: list[tuple[int, int]] = []
    timer.next_text()
    for entry in entries:
        with timer.running(f"redact[{entry.id}]"):
            for match in matches(entry.pattern, text, timer) if entry.pattern else ():
                start, end = match.span("secret" if "secret" in match.re.groupindex else 0)
                if start < end and (not entry.luhn or _passes_luhn(text[start:end])):
                    spans.append((start, end))
    return with_masks(text, spans)


def _passes_luhn(text: str) -> bool:
    digits = [int(char) for char in reversed(text) if char.isdecimal()]
    return bool(digits) and (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
