"""OpenCode's sessions, read from its SQLite database into the shape that its API gives."""

import logging
from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from compactor.core.errors import CompactorError
from compactor.install.protocol import SavedSession
from compactor.text.paths import is_same
from compactor.transcript.fields import parse_dict

_SESSIONS = "SELECT id, time_updated, revert, directory FROM session WHERE parent_id IS NULL"
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"


def stored_sessions(database: Path, folder: Path) -> list[SavedSession]:
    if not database.is_file():
        return []
    try:
        rows = _query(database, _SESSIONS)
    except CompactorError as error:  # another host may still have a session
        logging.getLogger("compactor").warning("%s", error)
        return []
    return [
        SavedSession(
            f"{id} in {database}",
            updated / 1000,
            partial(_records, database, {"id": id, "directory": str(folder), "revert": parse_dict(revert)}),
        )
        for id, updated, revert, directory in rows
        if is_same(str(directory), str(folder))  # on Windows it writes C:/…
    ]


def _records(database: Path, info: dict[str, Any]) -> list[dict[str, Any]]:
    parts = defaultdict(list)
    for message_id, data in _query(database, _PARTS, info["id"]):
        parts[message_id].append(parse_dict(data))
    messages = _query(database, _MESSAGES, info["id"])
    return [{"info": info}, *({"info": parse_dict(data) | {"id": id}, "parts": parts[id]} for id, data in messages)]


def _query(database: Path, query: str, *values: str) -> list[Any]:
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise CompactorError(f"{database}: cannot read OpenCode's sessions: {error}") from error
