"""What the judge has answered in a session."""

from pydantic import BaseModel, ValidationError

from compactor.core.snapshot import JudgeAnswer
from compactor.hook.session_files import ANSWERS, read_session_file, write_session_file
from compactor.store.protocol import SessionKey

_MOST = 500


class SavedAnswers(BaseModel, defer_build=True):
    answers: list[JudgeAnswer] = []
    warning: str = ""  # of the judge's last run, for the next hook to show


def load_answers(key: SessionKey) -> SavedAnswers:
    try:
        return SavedAnswers.model_validate(read_session_file(ANSWERS, key))
    except ValidationError:  # the messages are judged again
        return SavedAnswers()


def save_answers(key: SessionKey, answers: list[JudgeAnswer], warning: str, days: int) -> None:
    write_session_file(ANSWERS, key, SavedAnswers(answers=answers[-_MOST:], warning=warning).model_dump(), days)
