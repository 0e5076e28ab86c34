"""A framework's history as the core takes it, and the snapshot as it travels inside that history."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from compactor.core.snapshot import Snapshot
from compactor.integrations.faults import tolerating
from compactor.store.toml_format import snapshot_from

NOTE = "compactor"  # the key in a message's metadata, which no model is sent


class Message(NamedTuple):
    """`mark` tells it from every other message. `record` is what `snapshot` reads of it, if anything."""

    mark: str
    record: dict[str, Any] | None


def unread(history: Iterable[Message], previous: Snapshot | None) -> list[dict[str, Any]]:
    """The records after the last one that `previous` covers. A compaction keeps a tail that it has covered too."""
    records: list[dict[str, Any]] = []
    for mark, record in history:
        if previous and mark and mark == previous.checkpoint_id:
            records.clear()
        elif record:
            records.append(record)
    return records


def to_note(snapshot: Snapshot) -> dict[str, Any]:
    """Plain JSON, without the report, which a later snapshot does not need."""
    bare = snapshot.model_copy(update={"facts": [], "invariants": []})
    return {NOTE: {"format": bare.format} | bare.model_dump(mode="json", exclude_defaults=True)}


def from_note(metadata: object) -> Snapshot | None:
    if isinstance(metadata, dict) and NOTE in metadata:
        with tolerating("going on without it"):
            return snapshot_from(metadata[NOTE], "the snapshot in the history")
    return None
