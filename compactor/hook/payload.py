"""What a host's hook hands to the shared code, and what it gets back."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.core.cap import Cap

if TYPE_CHECKING:
    from compactor.transcript.transcript import Source


@dataclass(frozen=True)
class Payload:
    """What a host's own payload says, in terms that are the same for every host."""

    session_id: str
    source: "Source | None"  # None where the host keeps no transcript
    folder: Path  # the project's, or one within it
    cap: Cap | None = None
    run_id: str = ""  # a subagent's id
    already_compacted: bool = False  # the transcript holds the compaction that has just happened
    event_id: str = ""  # where the host may need the same text twice; it is the same for every copy of the hook


@dataclass(frozen=True)
class Delivery:
    """The JavaScript shims are sent these fields as they are."""

    text: str = ""  # for the model
    message: str = ""  # for the user

    def followed_by(self, other: "Delivery") -> "Delivery":
        return Delivery(f"{self.text}\n\n{other.text}".strip(), f"{self.message} {other.message}".strip())
