"""The names of failing tests, which every runner spells in its own way."""

import re
from collections.abc import Iterable

MOST_TESTS = 20
_SEPARATOR = re.compile(r"::| > | › |#(?=test)")


def distinct(tests: Iterable[str]) -> list[str]:
    """Runners name a failing test more than once. The fullest spelling is kept."""
    found = list(dict.fromkeys(tests))[: MOST_TESTS * 3]
    spellings = [test.replace("::", ".") for test in found]
    kept = (test for test in found if not any(_is_fuller(other, test) for other in spellings))
    return list(kept)[:MOST_TESTS]


def _is_fuller(other: str, test: str) -> bool:
    return other.endswith((f".{test}", f" {test}")) or other.startswith(f"{test}/")


def short_name(test: str) -> str:
    """Without its file, class or suite."""
    return _parts(test)[-1]


def listed(tests: list[str]) -> list[str]:
    """A sentence such as "works when empty" needs its suite, once. An identifier does not."""
    names, last_suite = [], ""
    for test in tests:
        *suites, name = _parts(test)
        suite = suites[-1] if suites and " " in name.partition("[")[0] else ""
        names.append(f"{suite} › {name}" if suite not in ("", last_suite) and not file_of(suite) else name)
        last_suite = suite
    return names


def file_of(test: str) -> str:
    match = re.match(r"(\S{1,300}\.(?:py|[cm]?[jt]sx?))(?::| |$)", test)
    return match[1] if match else ""


def varied(tests: list[str]) -> list[str]:
    """One from each file or suite first, since neighbours tend to fail for one reason."""
    seen: dict[str, int] = {}
    ranks = {}
    for test in tests:
        group = " ".join(_parts(test)[:-1]) or _subject(test)
        ranks[test] = seen[group] = seen.get(group, 0) + 1
    return sorted(tests, key=ranks.__getitem__)


def _subject(test: str) -> str:
    """Where a runner names no suite, the first word of a test's name stands in for one."""
    return "".join(re.findall(r"[A-Z]?[a-z]+", re.sub(r"(?i)^test_?", "", test))[:1])


def _parts(test: str) -> list[str]:
    name, bracket, case = test.partition("[") if " " not in test.partition("[")[0] else (test, "", "")
    parts = [part for part in _SEPARATOR.split(name) if part] or [name]
    if re.fullmatch(r"(?:[\w$]+\.)+\w{6,}", parts[-1]):  # a package and a class
        parts[-1:] = parts[-1].rsplit(".", 1)
    elif re.fullmatch(r"\w+\.\w+ test\w+", parts[-1]):  # XCTest
        parts[-1:] = parts[-1].split()
    return [*parts[:-1], parts[-1] + bracket + case]
