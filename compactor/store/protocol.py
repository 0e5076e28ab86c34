"""What every store does."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Protocol

from compactor.model import Snapshot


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

    def stamp(self, snapshot: Snapshot, retention_days: int) -> Snapshot:
        """The snapshot as it is stored under this key, now."""
        now = datetime.now(UTC)
        times = {"created_at": now, "retention_until": now + timedelta(days=retention_days)}
        return snapshot.model_copy(update=vars(self) | times)


class Store(Protocol):
    """Reads never return a snapshot whose retention has ended. A scope of None means all of them."""

    location: str  # fit to show

    def save(self, snapshot: Snapshot) -> None: ...

    def latest(self, key: SessionKey) -> Snapshot | None: ...

    def find(self, scope: str | None, id_prefix: str = "", limit: int | None = None) -> list[Snapshot]:
        """Newest first."""

    def prune(self, scope: str | None = None, created_before: datetime | None = None) -> int:
        """Delete what has expired, and what is older than `created_before`. Returns how many."""
