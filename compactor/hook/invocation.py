"""One run of the hook: its arguments and its payload."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from compactor.transcript.protocol import Readers

_FLAGS = ("--policy", "--budget")


class Invocation:
    """`hook HOST [EVENT] [--policy P] [--budget B]`. A bad argument is a problem to report, not to stop for."""

    def __init__(self, arguments: list[str], readers: "Readers", read_until: float | None = None) -> None:
        self.payload: dict[str, object] = {}
        self.readers = readers
        self.read_until = read_until
        self.is_from_another_host = False  # some hosts run the hooks that were installed for Claude Code
        self.problems: list[str] = []
        self.options: dict[str, str] = {}
        names = []
        rest = iter(arguments)
        for argument in rest:
            flag, joined, value = argument.partition("=")
            if flag in _FLAGS:
                self.options[flag] = value if joined else next(rest, "")
            elif argument.startswith("-"):
                self.problems.append(f"ignored the unknown flag {flag}")
            else:
                names.append(argument)
        self.host = names[0] if names else ""
        self.event = names[1] if len(names) > 1 else ""

    def field(self, name: str) -> str:
        value = self.payload.get(name)
        return value if isinstance(value, str) else ""

    def path(self, name: str) -> "Path | None":
        from pathlib import Path

        return Path(self.field(name)) if self.field(name) else None
