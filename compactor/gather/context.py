"""What every gatherer may know, and what a gatherer is."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from msgspec import Struct

from compactor.core.facts import Fact
from compactor.policy.models import Policy
from compactor.text.redact import Redactor

if TYPE_CHECKING:
    from compactor.gather.calls import ToolUse


class Session(Struct, omit_defaults=True):
    """The conversation's own clock and place. Gatherers age facts by it, never by the time of day."""

    turn: int = 0  # how often the user has spoken
    step: int = 0  # how many calls and messages there have been; orders facts across files and reads
    tool_calls: int = 0
    compactions: int = 0
    lines: int = 0  # how many messages were folded, for numbering the next ones
    start_folder: str = ""
    cwd: str = ""
    has_requester: bool = False  # a human, or a parent agent, has been recognised
    is_owed_snapshot: bool = False  # none has followed the latest compaction


class Context(Struct):
    session: Session
    policy: Policy
    redact: Redactor

    # These are known only when facts are asked for.
    root: str = ""  # the project's folder, where the caller gave one
    unfinished: Sequence["ToolUse"] = ()  # calls with no result, or that are running or await approval


class Gatherer(Protocol):
    """It keeps a bounded number of redacted records. `carried.py` says which of them are stored."""

    KINDS: ClassVar[tuple[str, ...]]  # it runs if the policy gathers any of them, or if it names none
    SEES: ClassVar[tuple[type, ...]]

    def see(self, event: Any, context: Context) -> None: ...

    def facts(self, context: Context) -> Iterable[Fact]: ...


def fade(age: float, half_life: float) -> float:
    return float(0.5 ** (age / half_life))
