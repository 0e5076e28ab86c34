"""A framework's history as the core takes it, and the snapshot as it travels inside that history."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from compactor.core.faults import tolerating
from compactor.core.snapshot import Snapshot
from compactor.store.toml_format import snapshot_from, stored_fields

METADATA_KEY = "compactor"  # the key in a message's metadata, which no model is sent


class HistoryItem(NamedTuple):
    """`id` tells it from every other message. `record` is what `snapshot` reads of it, if anything."""

    id: str
    record: dict[str, Any] | None


class Summary(NamedTuple):
    """What a summariser wrote, and which of the user's messages it read, as in the `Compaction` event."""

    summary: str = ""
    kept_turns: int = 0
    read_turns: int | None = None


def user_turns(history: Iterable[HistoryItem]) -> int:
    records = (item.record for item in history if item.record)
    return sum(record.get("role") == "user" and bool(record["content"].strip()) for record in records)


def unread(history: Iterable[HistoryItem], previous: Snapshot | None) -> list[dict[str, Any]]:
    """The records after the last one that `previous` covers. A compaction keeps a tail that it has covered too."""
    records: list[dict[str, Any]] = []
    for item in history:
        if previous and item.id and item.id == previous.checkpoint_id:
            records.clear()
        elif item.record:
            records.append(item.record)
    return records


def to_metadata(snapshot: Snapshot) -> dict[str, Any]:
    """Plain JSON, without the reports, which a later snapshot does not need."""
    bare = snapshot.model_copy(update={"facts": [], "invariants": [], "judge_answers": []})
    return {METADATA_KEY: stored_fields(bare, "json")}


def from_metadata(metadata: object) -> Snapshot | None:
    if isinstance(metadata, dict) and METADATA_KEY in metadata:
        with tolerating("going on without it"):
            return snapshot_from(metadata[METADATA_KEY], "the snapshot in the history")
    return None
