"""When something happened, by the conversation's own clock."""

from msgspec import Struct

from compactor.gather.context import Session
from compactor.text.strings import counted

_STEPS_A_TURN = 30  # an agent that works alone moves on too
TURNS_A_COMPACTION = 8
_OLD_TURNS, _OLD_STEPS = 3, 60


class SessionTime(Struct):
    line: int
    step: int
    clock: float
    turn: int | None = None  # the first carried format did not keep it

    @classmethod
    def now(cls, line: int, session: Session) -> "SessionTime":
        return cls(line, session.step, _clock(session), session.turn)

    def age(self, session: Session) -> float:
        """Roughly in turns."""
        return _clock(session) - self.clock

    def ago(self, session: Session) -> str:
        """In words, to show beside a fact. Empty while it is recent."""
        if self.turn is not None and session.turn - self.turn >= _OLD_TURNS:
            return f"{counted(session.turn - self.turn, 'turn')} ago"
        return f"{session.step - self.step} steps ago" if session.step - self.step >= _OLD_STEPS else ""


def _clock(session: Session) -> float:
    return session.turn + session.step / _STEPS_A_TURN + session.compactions * TURNS_A_COMPACTION
