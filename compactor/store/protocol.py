"""What every store does."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Protocol

from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot


@dataclass(frozen=True)
class SessionKey:
    """Whose state it is. There is no fallback from one key to another."""

    memory_scope: str
    host: str
    session_id: str
    run_id: str = ""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "SessionKey":
        return cls(snapshot.memory_scope, snapshot.host, snapshot.session_id, snapshot.run_id)

    def stamp(self, snapshot: Snapshot, retention_days: int = 30) -> Snapshot:
        """The snapshot as it is stored under this key, now."""
        now = datetime.now(UTC)
        times = {"created_at": now, "retention_until": now + timedelta(days=retention_days)}
        return snapshot.model_copy(update=vars(self) | times)


class StaleWriteError(CompactorError):
    """Another writer saved to the session first. Nothing was written."""

    def __init__(self, message: str = "another writer saved this session first; nothing was written") -> None:
        super().__init__(message)


class Store(Protocol):
    """Reads never return a snapshot whose retention has ended. A scope of None means all of them.

    A store may be shared between threads and processes. Every fault is a `CompactorError`.
    """

    location: str  # fit to show

    def save(self, snapshot: Snapshot) -> None:
        """Make a stamped snapshot its session's latest."""

    def advance(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        """Save it only if `previous` is still the session's latest; else raise `StaleWriteError`."""

    def latest(self, key: SessionKey) -> Snapshot | None:
        """The one saved last, whatever the writers' clocks said. One of a newer format is an error."""

    def find(self, scope: str | None, id_prefix: str = "", limit: int | None = None) -> list[Snapshot]:
        """Newest first. One that cannot be read is logged and passed over."""

    def prune(self, scope: str | None = None, created_before: datetime | None = None) -> int:
        """Delete what has expired, and what is older than `created_before`. Returns how many."""

    def tidy(self) -> None:
        """Prune as far as is cheap enough to do after every save."""


def digest(*parts: str) -> str:
    """Ids come from outside, so they never become paths or index keys as they are."""
    return sha256(ascii(parts).encode()).hexdigest()[:24]


def times_of(snapshot: Snapshot) -> tuple[datetime, datetime]:
    """When it was made, and when its retention ends."""
    if not (snapshot.created_at and snapshot.retention_until):
        raise CompactorError(f"snapshot {snapshot.id}: has no session yet; save what `SessionKey.stamp` returns")
    return snapshot.created_at, snapshot.retention_until


def refuse_if_stale(latest: Snapshot | None, previous: Snapshot | None) -> None:
    """If nothing is left of the session, as when it has expired, no other writer can be ahead."""
    if latest and not (previous and (previous.id, previous.created_at) == (latest.id, latest.created_at)):
        raise StaleWriteError
