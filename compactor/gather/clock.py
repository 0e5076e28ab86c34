"""When something happened, by the conversation's own clock."""

from msgspec import Struct

from compactor.gather.context import Session

_STEPS_A_TURN = 30  # an agent that works alone moves on too
TURNS_A_COMPACTION = 8


class SessionTime(Struct):
    line: int
    step: int
    clock: float

    @classmethod
    def now(cls, line: int, session: Session) -> "SessionTime":
        return cls(line, session.step, _clock(session))

    def age(self, session: Session) -> float:
        """Roughly in turns."""
        return _clock(session) - self.clock


def _clock(session: Session) -> float:
    return session.turn + session.step / _STEPS_A_TURN + session.compactions * TURNS_A_COMPACTION
