"""The user's messages as sentences, each with the verdict on it. None of this is ever stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

from compactor.core.dialogue import Utterance
from compactor.select.roles import Role
from compactor.text.sentences import SKIP, folded


class Aside(NamedTuple):
    """Other words without which the user's would mislead, or mean nothing."""

    relation: Literal["offered", "asked", "pasted", "later"]
    text: str


def worded(aside: Aside | None) -> str:
    return f'{aside.relation}: "{aside.text}"' if aside else ""


class Sentence(Struct):
    """One of the user's, as typed."""

    text: str
    source: Utterance
    place: int  # within its message; neighbours differ by one
    role: Role
    score: float
    paragraph: int = 0
    gap: str = SKIP  # what stands between it and the one before
    aside: Aside | None = None
    corrects: bool = False  # its message cut in on the agent, or contradicts it
    repeats: int = 0
    retired: str = ""
    revises: bool = False  # it lifts, replaces or qualifies a rule

    @property
    def turn(self) -> int:
        return self.source.turn


class Turn(Struct):
    utterance: Utterance
    sentences: list[Sentence] = []
    pasted: str = ""
    aside: Aside | None = None
    picks: bool = False  # it chooses among options that the agent listed

    @property
    def number(self) -> int:
        return self.utterance.turn

    @property
    def command(self) -> str:
        return self.utterance.about if self.utterance.channel == "command" else ""

    @property
    def offer(self) -> str:
        """What the agent had offered, if this message takes it up."""
        return self.aside.text if self.aside and self.aside.relation == "offered" else ""


@dataclass(frozen=True)
class Position:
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


def identity(passage: Sequence[Placed]) -> str:
    """A passage is known by its first real sentence, so that it is the same fact however much is quoted with that."""
    return folded(next((part for part in passage if not part.text.endswith(":")), passage[0]).text)
