"""Output that cannot be read a line at a time. A row of data/check_tools.toml names the function that it needs."""

import re

_GO_LOG = r"\S+_test\.go:\d+: "
_COMPLAINT = r"(?i)^expected\b|\b(?:want|should)\b|, got\b"


def join_mocha_names(lines: list[str]) -> list[str]:
    """After the summary, a failing test's suites and name take a line each, and the last ends in a colon."""
    start = next((at for at, line in enumerate(lines) if line.endswith(" failing")), None)
    if start is None:
        return lines
    joined = lines[start:]
    for at, line in enumerate(lines[start:]):
        if line.partition(") ")[0].isdigit():
            parts = joined[at : at + 6]
            end = next((count for count, part in enumerate(parts, 1) if part.endswith(":")), 1)
            joined[at] = " › ".join(parts[:end]).removesuffix(":")
    return joined


def go_error_lines(lines: list[str]) -> list[str]:
    """Logs and errors look alike. The likeliest error is the first complaint, or else the last line logged."""
    own = _printed_by_first_go_failure(lines)
    logged = [line for line in own if re.match(_GO_LOG, line)]
    complaints = [line for line in logged if re.search(_COMPLAINT, line.partition(": ")[2])]
    return (complaints[:1] or logged[-1:]) + own or [line for line in lines if not re.match(_GO_LOG, line)]


def _printed_by_first_go_failure(lines: list[str]) -> list[str]:
    marks = [at for at, line in enumerate(lines) if line.startswith(("--- ", "=== ", "FAIL", "ok "))]
    failures = {at for at in marks if lines[at].startswith("--- FAIL")}
    if not failures:
        return []
    failure = min(at for at in failures if at + 1 not in failures)  # a subtest follows its parent
    end = min((at for at in marks if at > failure), default=len(lines))
    start = max((at for at in marks if at < failure and lines[at].startswith("=== ")), default=failure)
    return lines[failure + 1 : end] or lines[start:failure]  # with -v, the output comes before


LAYOUTS = {"join_mocha_names": join_mocha_names, "go_error_lines": go_error_lines}
