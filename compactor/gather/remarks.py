"""The user's other words: their choices, and what else may still matter."""

import re
from collections.abc import Iterator

from compactor.facts import Fact
from compactor.gather.context import fade
from compactor.gather.dialogue import Sentence
from compactor.gather.prose.sentences import shorten, topic_words

# Role: (worth when fresh, half-life in turns). Orders, questions and complaints are dealt with and pass.
_LIFE = {
    "rule": (0.6, 400),
    "choice": (0.55, 60),
    "statement": (0.36, 60),
    "request": (0.3, 14),
    "question": (0.16, 10),
    "complaint": (0.16, 2),
    "filler": (0.0, 1),
}
_JOINED_UP_TO = 150


def worth_of(sentence: Sentence, turn: int) -> float:
    fresh, half_life = _LIFE[sentence.role]
    if sentence.role == "filler" and sentence.about:
        fresh, half_life = 0.25, 3
    standing = min(sentence.standing, 1)
    substance = min(1, (len(topic_words(sentence.text + sentence.about)) + 1) / 6)
    is_deep = 0.97**sentence.place  # the point of a long message is mostly at its start
    return (fresh + 0.3 * standing) * substance * is_deep * fade(turn - sentence.turn, half_life + 200 * standing)


def remark_facts(said: list[Sentence], turn: int, opening: int) -> Iterator[Fact]:
    """`opening` is the turn that began the session's work, whose words set the scene for all the rest."""
    for passage in _passages(said):
        first = passage[0]
        text = " ".join(sentence.text for sentence in passage)
        worths = sorted(worth_of(sentence, turn) for sentence in passage)
        worth = worths[-1] + 0.3 * sum(worths[:-1])
        if first.turn == opening and worth:
            worth = max(worth, 0.45 * 0.9**first.place * fade(turn - opening, 40))
        is_choice = any(sentence.role == "choice" for sentence in passage)
        yield Fact(
            "decision" if is_choice else "remark",
            re.sub(r"\W+", " ", text.casefold() + first.about),
            "user",
            first.line,
            shorten(text, 400),
            min(worth, 0.8),
            brief=shorten(text, 200),
            aside=first.about,
            quoted=True,
            order=first.turn + first.place / 1000,
        )


def _passages(said: list[Sentence]) -> list[list[Sentence]]:
    """Short neighbours explain each other, so they are shown together."""
    passages: list[list[Sentence]] = []
    for sentence in said:
        last = passages[-1] if passages else []
        is_next = last and (last[-1].turn, last[-1].place + 1) == (sentence.turn, sentence.place)
        sizes = [sum(len(other.text) for other in last), len(sentence.text)]
        if is_next and (sum(sizes) <= _JOINED_UP_TO or min(sizes) < 25):
            last.append(sentence)
        else:
            passages.append([sentence])
    return passages
