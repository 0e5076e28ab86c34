from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

import typer

from compactor.cli.inputs import current_project
from compactor.cli.options import FormatOption
from compactor.cli.output import emit_coloured, emit_json, emit_table, is_piped, tell
from compactor.cli.stored import newest_first
from compactor.core.snapshot import Snapshot
from compactor.hosts import HOSTS
from compactor.store import chosen_scope, open_store
from compactor.store.protocol import SessionKey, Store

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
    snapshots = _one_for_each_compaction(store, scope, limit)
    if format == "json":
        emit_json([snapshot.model_dump(mode="json", include=_FIELDS) for snapshot in snapshots])
    elif snapshots and not is_piped():
        emit_coloured(_by_session(snapshots, all_scopes))
    elif snapshots:
        headings = ["ID", "SAVED", "HOST", "SESSION", "COMPACTION", "TOKENS", "INVARIANTS", "SCOPE"]
        columns = len(headings) if all_scopes else -1
        emit_table(headings[:columns], [_row(snapshot)[:columns] for snapshot in snapshots])
    else:
        whose = "" if scope is None else f" of {scope}"
        tell(f"No snapshots{whose} in {store.location}. The hook stores them at each compaction.")


def _one_for_each_compaction(store: Store, scope: str | None, limit: int | None) -> list[Snapshot]:
    """A hook stores a snapshot before a compaction, to fall back on, and then the one that it injects."""
    newest: dict[object, Snapshot] = {}
    for place, snapshot in enumerate(store.find(scope) if limit is None else newest_first(scope)):
        newest.setdefault((SessionKey.of(snapshot), snapshot.compaction) if snapshot.host in HOSTS else place, snapshot)
        if len(newest) == limit:
            break
    return list(newest.values())


def _by_session(snapshots: list[Snapshot], with_scope: bool) -> Iterator[tuple[str, str | None]]:
    """A session's id is too long for a column on a terminal, so it heads its rows."""
    columns = "  {:<12}  {:<16}  {:>10}  {:>6}  {}"
    yield columns.format("ID", "SAVED", "COMPACTION", "TOKENS", "INVARIANTS"), "bold"
    for key, of_session in groupby(snapshots, SessionKey.of):
        scope = f" in {key.memory_scope}" if with_scope else ""
        yield f"{key.host} session {_session(key)}{scope}", "cyan"
        for id, saved, _, _, compaction, tokens, invariants, _ in map(_row, of_session):
            yield columns.format(id, saved, compaction, tokens, invariants), None


def _session(key: SessionKey) -> str:
    return "/".join(filter(None, [key.session_id, key.run_id]))


def _row(snapshot: Snapshot) -> list[object]:
    saved = f"{snapshot.created_at.astimezone():%Y-%m-%d %H:%M}" if snapshot.created_at else ""
    session = _session(SessionKey.of(snapshot))
    invariants = f"{len(snapshot.broken)} broken" if snapshot.broken else "held"
    tokens = snapshot.size.tokens
    return [snapshot.id, saved, snapshot.host, session, snapshot.compaction, tokens, invariants, snapshot.memory_scope]
