"""Files that hold a session's words beside its snapshots, and that expire and are pruned with them."""

import time
from typing import Any

from compactor.hook.expiring import DAY, read_fields, write_fields
from compactor.store.protocol import SessionKey, digest
from compactor.system.folders import state_folder

ANSWERS, INHERITED = "answers", "inherited"  # their folders


def read_session_file(folder: str, key: SessionKey) -> dict[str, Any]:
    return read_fields(_path(folder, key))


def write_session_file(folder: str, key: SessionKey, fields: dict[str, Any], days: int) -> None:
    write_fields(_path(folder, key), {"written_at": time.time()} | fields, days * DAY)


def delete_session_files(scope: str, written_before: float) -> None:
    for folder in (ANSWERS, INHERITED):
        for path in (state_folder() / folder).glob(f"{digest(scope)}-*.json"):
            if read_fields(str(path)).get("written_at", 0) < written_before:
                path.unlink(missing_ok=True)


def _path(folder: str, key: SessionKey) -> str:
    name = f"{digest(key.memory_scope)}-{digest(key.host, key.session_id, key.run_id)}.json"
    return str(state_folder() / folder / name)
