"""What is remembered of the conversation: the user's sentences and turns, and the agent's latest messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from msgspec import Struct

from compactor.select.roles import Role
from compactor.text.sentences import SKIP


class Sentence(Struct):
    """One of the user's, as typed."""

    text: str
    line: int
    turn: int
    place: int  # within its message; neighbours differ by one
    role: Role
    standing: float
    compactions: int = 0  # how many came before it
    paragraph: int = 0
    gap: str = SKIP  # what stands between it and the one before
    about: str = ""  # what it answers, worded to be shown beside it
    corrects: bool = False  # its message cut in on the agent, or contradicts it
    repeats: int = 0
    retired: str = ""


class Turn(Struct):
    """The user spoke, and the agent then did this much."""

    number: int
    line: int
    channel: str
    sentences: list[Sentence]
    about: str = ""  # the offer, question or paste that it leans on
    picks: bool = False  # it chooses among options that the agent listed
    command: str = ""
    pasted: str = ""
    calls: int = 0
    edits: int = 0
    is_answered: bool = False  # the agent's last act was to speak
    compactions: int = 0  # how many came before it
    files: list[str] = []  # the names of a few that were edited


class Reply(Struct):
    """A message of the agent's."""

    text: str
    line: int
    turn: int
    step: int
    edits: int = 0  # how many came before it in its turn
    is_final: bool = True  # no tool call followed it in its turn
    was_picked_from: bool = False  # it listed options, and the user chose one
    was_disputed: bool = False  # the user's answer contradicted it


@dataclass(frozen=True)
class Scene:
    """Where the conversation stands, which is what sentences are ranked against."""

    turn: int
    compactions: int
    origin: int = 0  # the turn that brought up the work in hand


class Placed(Protocol):
    """A sentence, the user's or the agent's, that knows where it stands in its message."""

    text: str
    place: int
    gap: str


def joined(ordered: Sequence[Placed]) -> str:
    """With `…` between those that were not neighbours."""
    text = ordered[0].text
    for before, sentence in pairwise(ordered):
        text += (sentence.gap if sentence.place == before.place + 1 else SKIP) + sentence.text
    return text


def quote(chosen: list[Sentence], whole: list[Sentence] | None = None) -> str:
    """The chosen sentences in order, with `…` wherever something of the `whole` is left out."""
    ordered = sorted(chosen, key=lambda sentence: sentence.place)
    if not ordered:
        return ""
    starts_late, ends_early = (
        (whole[0].place < ordered[0].place, whole[-1].place > ordered[-1].place) if whole else (0, 0)
    )
    return "… " * starts_late + joined(ordered) + " …" * ends_early
