"""What is remembered of the conversation: the user's sentences and turns, and the agent's latest messages."""

from dataclasses import dataclass, field

from compactor.gather.prose.speech import Role


@dataclass(slots=True)
class Sentence:
    """One of the user's, as typed."""

    text: str
    line: int
    turn: int
    place: int  # within its message; neighbours differ by one
    role: Role
    standing: float
    about: str = ""  # what it answers, worded to be shown beside it
    repeats: int = 0
    retired: str = ""


@dataclass(slots=True)
class Turn:
    """The user spoke, and the agent then did this much."""

    number: int
    line: int
    channel: str
    sentences: list[Sentence]
    about: str = ""  # the offer, question or paste that it leans on
    command: str = ""
    pasted: str = ""
    calls: int = 0
    edits: int = 0
    is_answered: bool = False  # the agent's last act was to speak
    compactions: int = 0  # how many came before it
    files: list[str] = field(default_factory=list)  # the names of a few that were edited


@dataclass(slots=True)
class Reply:
    """A message of the agent's."""

    text: str
    line: int
    turn: int
    step: int
    is_final: bool = True  # no tool call followed it in its turn
