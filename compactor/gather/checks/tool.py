"""What is known about a test runner, compiler or linter. The tables are in `tools/`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

# `all` is a script such as `make check`, which may run any of the first four.
Sort = Literal["test", "build", "lint", "types", "all", "ci", "hook", "merge"]


@dataclass(frozen=True, slots=True, eq=False)
class Tool:
    name: str
    sort: Sort
    language: str
    commands: str  # how it is called: the first words, with commas between the ways

    # Its output. Patterns are matched at the start of each line, which has lost its colours and its indent.
    cues: tuple[str, ...] = ()  # the patterns are tried only on output that holds one of these
    failed: str = ""  # a line that proves failure; a group may hold the number of failures
    passed: str = ""  # a line that proves success, if none proves failure
    piecemeal: bool = False  # a `passed` line speaks only for a part, so it counts only if no failure can be hidden
    test: str = ""  # a line that names a failing test, in its group; it proves failure too
    fault: str = ""  # a line that is an error, such as a compiler's; its groups are the place and the message
    error: tuple[str, ...] = ()  # other lines that say what is wrong, the best first; groups as for `fault`
    prepare: Callable[[list[str]], list[str]] | None = None  # rewrites the lines for `test` and `error`
    explain: Callable[[list[str]], list[str]] | None = None  # picks the lines in which to look for `error`

    # Its options, with spaces between them.
    filters: str = ""  # the value picks some of the tests
    excludes: str = ""  # the value leaves some out
    switches: str = ""  # these leave some out, and take no value
    includes: str = ""  # the value brings in code that is otherwise left out
    valued: str = ""  # any others that take a value
    never: str = ""  # with these it checks nothing

    fixed_by: str = ""  # commands that mend whatever it finds, as in `commands`
