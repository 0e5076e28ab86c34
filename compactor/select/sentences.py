"""A user's message as the sentences that they typed, each with room for a verdict. None of this is ever stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from compactor.core.dialogue import Utterance
from compactor.core.facts import JudgedBy
from compactor.select.offers import option_picked, question_answered
from compactor.text.cues import any_cue, cue_table, plain
from compactor.text.pastes import split_pasted
from compactor.text.sentences import SKIP, pieces, topic_words
from compactor.text.strings import cut, one_line

_MOST_SENTENCES = 1000
_LONGEST_TITLE = 60
_HINTS = cue_table("hint")
_ANY_HINT = any_cue(*_HINTS.values())  # most sentences have none, and one search shows that

# A remark may last or may not. What is passing or pasted is not shown.
Verdict = Literal["rule", "settled", "remark", "passing", "pasted"]


class Aside(NamedTuple):
    """Other words without which the user's would mislead, or mean nothing."""

    relation: Literal["offered", "asked", "pasted", "later"]
    text: str

    def __str__(self) -> str:
        return f'{self.relation}: "{self.text}"'


class Scores(NamedTuple):
    """How likely the classifier finds each label."""

    rule: float = 0
    fact: float = 0
    goal: float = 0
    paste: float = 0

    @property
    def lasting(self) -> float:
        return self.rule + self.fact

    @property
    def value(self) -> float:
        """Losing a rule costs more than losing a fact."""
        return 6 * self.rule + self.fact

    @property
    def is_surely_pasted(self) -> bool:
        """Sure enough to overrule a rule's wording, or a list."""
        return self.paste >= 0.85


@dataclass(eq=False, slots=True)
class Sentence:
    text: str
    turn: int
    start: int  # in its turn's `text`
    paragraph: int
    is_item: bool  # it opens a list item
    depth: int
    heading: "Sentence | None" = None  # of the list or section that it is in

    scores: Scores = field(default_factory=Scores)
    verdict: Verdict = "passing"
    judged_by: JudgedBy = "classifier"
    is_plain_rule: bool = False
    is_echo: bool = False  # the agent's words, quoted back to it
    lead_in: "Sentence | None" = None  # says that these words are dictated, or somebody else's; it may be this one

    # What later words did to it, or it to earlier ones.
    repeated_in: list[int] = field(default_factory=list)  # turns
    repeats: "Sentence | None" = None
    later: str = ""  # words that may have relaxed it
    retired: str = ""
    revises: bool = False

    introduces: bool = field(init=False)  # it is a heading, or leads to what follows
    plain: str = field(init=False)  # as cues are matched against it
    is_worded_as_rule: bool = field(init=False)
    hints: set[str] = field(init=False)  # the names of the `hint` cues that it has

    def __post_init__(self) -> None:
        self.introduces = self.text.rstrip("*").endswith((":", "：")) or self.text.startswith("#")
        self.plain = plain(self.text)
        self.is_worded_as_rule = cue_table("likely")["rule"](self.plain)
        self.hints = {name for name, cue in _HINTS.items() if cue(self.plain)} if _ANY_HINT(self.plain) else set()

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def lasts(self) -> bool:
        return self.verdict in ("rule", "settled")


class Turn:
    def __init__(self, utterance: Utterance) -> None:
        self.utterance, self.number = utterance, utterance.turn
        self.text = one_line(utterance.text)
        self.typed, self.pasted = split_pasted(utterance.text)
        self.sentences = list(islice(self._sentences(), _MOST_SENTENCES))
        _set_headings(self.sentences)

    @property
    def command(self) -> str:
        return self.utterance.about if self.utterance.channel == "command" else ""

    @cached_property
    def option(self) -> str:
        """The one that this message picks of those that the agent listed."""
        return option_picked(self.typed, self.utterance.reply_to)

    @cached_property
    def aside(self) -> Aside | None:
        """What the message leans on: "yes", "3" and "why?" mean nothing alone."""
        if self.command:
            return None
        if self.pasted and len(topic_words(self.typed)) < 8:
            return Aside("pasted", cut(one_line(self.pasted[:1000]), 200))
        if self.utterance.about:
            return Aside("asked", self.utterance.about)
        offer = self.option or question_answered(self.typed, self.utterance.reply_to)
        return Aside("offered", offer) if offer else None

    @property
    def offer(self) -> str:
        """What the agent had offered, if this message takes it up."""
        return self.aside.text if self.aside and self.aside.relation == "offered" else ""

    def quote(self, chosen: list[Sentence]) -> str:
        """Cut from the message itself, so it cannot differ from what was typed. `…` marks what is left out."""
        ordered = sorted(chosen, key=lambda sentence: sentence.start)
        text = ordered[0].text
        for before, sentence in pairwise(ordered):
            gap = self.text[before.end : sentence.start]
            text += (SKIP if len(gap) > 10 or any(map(str.isalpha, gap.replace("[x]", ""))) else gap) + sentence.text
        return text

    def _sentences(self) -> Iterator[Sentence]:
        end = 0
        for number, paragraph in enumerate(self.typed.split("\n\n")):
            for text, _, is_item, depth in pieces(paragraph):
                if (start := self.text.find(text, end)) >= 0:
                    end = start + len(text)
                    yield Sentence(text, self.number, start, number, is_item, depth)


def _set_headings(sentences: list[Sentence]) -> None:
    for line, following in pairwise(sentences):
        line.introduces |= _is_a_title(line, following)
    for last, sentence in pairwise(sentences):
        heading = last if last.introduces else last.heading
        while heading and _leaves(heading, last, sentence):
            heading = heading.heading
        sentence.heading = heading if sentence.is_item or not sentence.introduces else None


def _is_a_title(line: Sentence, following: Sentence) -> bool:
    """A few words above a list need no colon."""
    is_above_a_list = following.is_item and following.depth > line.depth and following.start - line.end < 10
    return is_above_a_list and len(line.text) <= _LONGEST_TITLE and line.text[-1] not in ".!?。！？"


def _leaves(heading: Sentence, last: Sentence, sentence: Sentence) -> bool:
    """A # title holds until the next one. Any other holds for a list, or for the paragraph right after it."""
    if heading.text.startswith("#"):
        return False
    ends_the_list = sentence.depth <= heading.depth < last.depth
    if heading.is_item and (ends_the_list or (sentence.introduces and sentence.depth <= heading.depth)):
        return True
    if sentence.is_item:
        return False
    follows_it = last is heading and sentence.start - heading.end < 3
    return (sentence.paragraph != last.paragraph and not follows_it) or (ends_the_list and ":" not in heading.text)
