"""The facts that a session took over from the one that was cleared to make way for it."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, json
from msgspec.structs import asdict

from compactor.core.facts import Fact, Owner
from compactor.core.snapshot import Snapshot
from compactor.hook.expiring import DAY, write_expiring
from compactor.policy.models import Policy
from compactor.store.protocol import SessionKey, digest
from compactor.system.folders import PROJECT_FOLDER, state_folder

FORMAT = 1
INHERITED = "inherited"  # their folder
_OWN_FOLDERS = (f"{PROJECT_FOLDER}/", ".small/")


class _Inherited(Struct):
    """What is stored of a fact. Its line and its evidence are in another transcript."""

    kind: str
    key: str
    owner: Owner
    text: str
    worth: float
    label: str
    aside: str
    quoted: bool
    path: str
    heading: str


class _Saved(Struct):
    format: int
    written_at: float
    facts: list[_Inherited]


def facts_to_pass_on(found: Sequence[Fact], snapshot: Snapshot, policy: Policy) -> list[Fact]:
    """Those that its snapshot would show. The project's own are read from their files again."""
    shown = {fact.id for fact in snapshot.facts if fact.state != "dropped"}
    facts = [fact for fact in found if fact.id in shown and fact.kind in policy.across_clear]
    return [
        fact for fact in facts if fact.owner not in ("project", "system") and not fact.path.startswith(_OWN_FOLDERS)
    ]


def save_inheritance(key: SessionKey, facts: Sequence[Fact], days: int) -> None:
    stored = [_Inherited(*(getattr(fact, name) for name in _Inherited.__struct_fields__)) for fact in facts]
    write_expiring(str(_path(key)), json.encode(_Saved(FORMAT, time.time(), stored)), days * DAY)


def load_inheritance(key: SessionKey) -> list[Fact]:
    return [Fact(line=0, **asdict(stored)) for stored in _read(_path(key)).facts]


def delete_inheritances(scope: str, written_before: float) -> None:
    for path in (state_folder() / INHERITED).glob(f"{digest(scope)}-*.json"):
        if _read(path).written_at < written_before:
            path.unlink(missing_ok=True)


def _read(path: Path) -> _Saved:
    """Empty if it is missing, damaged, newer or expired."""
    with suppress(OSError, ValueError):
        saved = json.decode(path.read_bytes(), type=_Saved)
        if saved.format == FORMAT and path.stat().st_mtime > time.time():
            return saved
    return _Saved(FORMAT, 0, [])


def _path(key: SessionKey) -> Path:
    name = f"{digest(key.memory_scope)}-{digest(key.host, key.session_id, key.run_id)}.json"
    return state_folder() / INHERITED / name
