"""What `install`, `uninstall` and `doctor` need from a host. Each host's `setup` module satisfies `Setup`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from compactor.hook import DEADLINE
from compactor.install.receipts import Receipt

# Seconds that a host should wait: longer than we do, so that it gets our message about running late.
TIMEOUT = int(DEADLINE) + 5

# In a linked worktree, a host may read the main checkout's file, provided that the worktree has the folder too.
# This is the scope of the worktree's own file, where the first release wrote the hook.
WORKTREE = "worktree"

Command = Sequence[str] | str  # as `subprocess` takes it
RunHook = Callable[[str, dict[str, Any]], str]  # runs an event's installed command on a payload, and gives its output


class HookLocation(Protocol):
    """How the hook is written into one file. Texts are None where there is no file."""

    @property
    def path(self) -> Path: ...

    def with_hook(self, text: str | None, receipt: Receipt) -> str:
        """The file with the hook in it. Notes in the receipt what `without_hook` could not tell."""

    def without_hook(self, text: str, receipt: Receipt) -> str | None: ...

    def commands(self, text: str) -> dict[str, Command]:
        """What is installed, by event."""

    def missing(self, text: str) -> list[str]:
        """What `with_hook` would add, as after an upgrade."""


@dataclass(frozen=True)
class OneShot:
    """How a host's command answers the prompt on its stdin, with no hooks, no saved session and no way to write."""

    arguments: Sequence[str]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Program:
    """The host's own command."""

    name: str
    oldest: str = "0"  # version
    why_not_older: str = ""
    next_step: str = ""  # what the user must still do after `install`
    can_instruct_summariser: bool = False  # our hook asks it for the three lists
    one_shot: OneShot | None = None  # for `--judge host`


@dataclass(frozen=True)
class SavedSession:
    """A session that has not been read yet."""

    name: str
    modified: float
    load: Callable[[], Path | Sequence[dict[str, Any]]]

    @classmethod
    def in_files(cls, paths: Iterable[Path]) -> list["SavedSession"]:
        return [cls(str(path), path.stat().st_mtime, path.absolute) for path in paths if path.is_file()]


class Setup(Protocol):
    PROGRAM: Program

    def config_folder(self) -> Path:
        """It exists if the user has ever run the host."""

    def hook_locations(self, root: Path) -> dict[str, HookLocation]:
        """By scope: "user", "project", and any other place where `doctor` should look."""

    def why_blocked(self, scope: str, root: Path) -> str | None:
        """Why the host will not run an installed hook and what to do about it; "" if it will; None if unknown."""

    def simulate_compaction(self, run_hook: RunHook, folder: Path, prompt: str) -> str:
        """Play a compaction of a session that holds only `prompt`, in a scratch folder. Gives the hook's reply."""

    def sessions(self, folder: Path) -> Iterable[SavedSession]:
        """Those that were started in `folder`, subagents aside."""
