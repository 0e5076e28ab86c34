from typing import Annotated

import typer

from compactor.cli.inputs import current_project
from compactor.cli.options import FormatOption
from compactor.cli.output import emit_json, emit_table, tell
from compactor.core.snapshot import Snapshot
from compactor.store import chosen_scope, open_store

_FIELDS = {
    "id", "created_at", "retention_until", "host", "session_id", "run_id", "memory_scope", "compaction",
    "policy", "size",
}  # fmt: skip


def run(
    all_scopes: Annotated[bool, typer.Option("--all", help="Every project's and tenant's.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only the newest N.")] = None,
    format: FormatOption = "text",
) -> None:
    """List this project's stored snapshots, newest first.

    COMPACTOR_SCOPE names another scope, such as a tenant.
    """
    store = open_store()
    scope = None if all_scopes else chosen_scope(current_project())
    snapshots = store.find(scope, limit=limit)
    if format == "json":
        emit_json([snapshot.model_dump(mode="json", include=_FIELDS) for snapshot in snapshots])
    elif snapshots:
        headings = ["ID", "SAVED", "HOST", "SESSION", "COMPACTION", "TOKENS", "INVARIANTS", "SCOPE"]
        columns = len(headings) if all_scopes else -1
        emit_table(headings[:columns], [_row(snapshot)[:columns] for snapshot in snapshots])
    else:
        whose = "" if scope is None else f" of {scope}"
        tell(f"No snapshots{whose} in {store.location}. The hook stores them at each compaction.")


def _row(snapshot: Snapshot) -> list[object]:
    saved = f"{snapshot.created_at.astimezone():%Y-%m-%d %H:%M}" if snapshot.created_at else ""
    session = "/".join(filter(None, [snapshot.session_id, snapshot.run_id]))
    invariants = f"{len(snapshot.broken)} broken" if snapshot.broken else "held"
    tokens = snapshot.size.tokens
    return [snapshot.id, saved, snapshot.host, session, snapshot.compaction, tokens, invariants, snapshot.memory_scope]
