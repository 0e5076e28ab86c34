"""What the judge has answered in a session, in a file that expires with the session's snapshots."""

import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from compactor.core.snapshot import JudgeAnswer
from compactor.hook.expiring import DAY, write_expiring
from compactor.store.protocol import SessionKey, digest
from compactor.system.folders import state_folder

FORMAT = 1
ANSWERS = "answers"  # their folder
_MOST = 500


class SavedAnswers(BaseModel, defer_build=True):
    format: int = FORMAT
    written_at: float = 0
    answers: list[JudgeAnswer] = []
    warning: str = ""  # of the judge's last run, for the next hook to show


def load_answers(key: SessionKey) -> SavedAnswers:
    return _read(_path(key))


def save_answers(key: SessionKey, answers: list[JudgeAnswer], warning: str, days: int) -> None:
    saved = SavedAnswers(written_at=time.time(), answers=answers[-_MOST:], warning=warning)
    write_expiring(str(_path(key)), saved.model_dump_json().encode(), days * DAY)


def delete_answers(scope: str, written_before: float) -> None:
    for path in (state_folder() / ANSWERS).glob(f"{digest(scope)}-*.json"):
        if _read(path).written_at < written_before:
            path.unlink(missing_ok=True)


def _read(path: Path) -> SavedAnswers:
    """If it is missing, damaged, newer or expired, the messages are judged again."""
    with suppress(OSError, ValidationError):
        saved = SavedAnswers.model_validate_json(path.read_bytes())
        if saved.format == FORMAT and path.stat().st_mtime > time.time():
            return saved
    return SavedAnswers()


def _path(key: SessionKey) -> Path:
    return state_folder() / ANSWERS / f"{digest(key.memory_scope)}-{digest(key.host, key.session_id, key.run_id)}.json"
