"""What is known about a test runner, compiler or linter. The tables are in `tools/`."""

from dataclasses import dataclass
from typing import Literal

# `all` is a script such as `make check`, which may run any of the first four.
Sort = Literal["test", "build", "lint", "types", "all", "ci", "hook", "merge"]


@dataclass(frozen=True, slots=True, eq=False)
class Tool:
    """The patterns are matched at the start of each line of output, which has lost its colours and its indent."""

    name: str
    sort: Sort
    language: str
    commands: str  # how it is called: the first words, with commas between the ways
    cues: tuple[str, ...] = ()  # one of these is in any output that the patterns match
    failed: str = ""  # a line that proves failure; a group may hold the number of failures
    passed: str = ""  # a line that proves success, if none proves failure
    test: str = ""  # a line that names a failing test, in its group; it proves failure too
    error: tuple[str, ...] = ()  # lines that say what is wrong, the best first; groups are the parts to show
    fault: str = ""  # an `error` line that proves failure too, such as a compiler's
    filters: str = ""  # options whose value picks some of the tests
    switches: str = ""  # options without a value that do so
    valued: str = ""  # other options that take a value
    never: str = ""  # options with which it checks nothing
