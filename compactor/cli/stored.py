"""Looking snapshots up in the store."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from compactor.core.snapshot import Snapshot
from compactor.store import chosen_scope, open_store

_RECENT = 20  # snapshots that a look-up opens, at most


def recent_snapshots(project: Path, id_prefix: str = "", limit: int = _RECENT) -> list[Snapshot]:
    return open_store().find(chosen_scope(project), id_prefix, limit)


def newest_first(scope: str | None, most: int = sys.maxsize) -> Iterator[Snapshot]:
    """The one that is wanted is nearly always the very newest, so older ones are opened only as they are needed."""
    seen, limit = 0, 1
    while seen < most:
        found = open_store().find(scope, limit=limit)
        yield from found[seen:]
        if len(found) < limit:
            return
        seen, limit = limit, min(limit * 8, most)


def stored_of(transcript: Path, project: Path) -> Snapshot | None:
    recent = newest_first(chosen_scope(project), _RECENT)
    return next((snapshot for snapshot in recent if snapshot.transcript == str(transcript.absolute())), None)


def stored_with_id(prefix: str, project: Path) -> list[Snapshot]:
    """An agent's shell may be in a repository nested within its project, so enclosing projects are asked too."""
    scopes = (project, *project.parents) if re.fullmatch(r"[0-9a-fA-F]+", prefix) else ()
    return next(filter(None, (recent_snapshots(scope, prefix.lower()) for scope in scopes)), [])
