"""The user's other words: their choices, and what else may still matter."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from math import log, log1p

from compactor.core.facts import Fact
from compactor.gather.clock import TURNS_A_COMPACTION
from compactor.gather.context import fade
from compactor.select.dialogue import Position, Sentence, identity, quote, worded
from compactor.select.ranking import USER_WEIGHTS, Features, likelihood, share_of_worth, worth_together
from compactor.text.sentences import has_negation, shorten, topic_words

# In turns. Orders and questions are dealt with, and would then mislead. After two half-lives they are gone.
_HALF_LIVES = {"request": 40, "question": 15, "errand": 4, "filler": 3}
_RETRACTS = re.compile(r"(?i)\W*(?:\w+\W+)?(?:actually|no|nope|revert|undo)\b")
_FULL, _BRIEF = 260, 200


def user_features(sentence: Sentence, now: Position) -> Features:
    words = topic_words(sentence.text + (f" {sentence.aside.text}" if sentence.aside else ""))
    return {
        "bias": 1,
        "score": min(sentence.score, 1.2),
        "is lead-in": sentence.text.endswith(":"),
        "corrects the agent": sentence.corrects,
        "negates": has_negation(sentence.text),
        "opens the work": sentence.turn in (1, now.origin) and sentence.place <= 2,
        "log words": log(1 + min(len(words), 10)),
        "log place": log(sentence.place),
        "log turns ago": log1p(_age(sentence, now)),
    }


def worths_of(said: list[Sentence], now: Position) -> list[float]:
    """A correction is worth as much as what it corrects, so that the one is not shown without the other."""
    worths: list[float] = []
    best_of_turn: dict[int, float] = {}
    for sentence, habit in zip(said, _stock_phrasing(said), strict=True):
        worth = _worth(sentence, now) * (1 - 0.8 * habit)
        if sentence.place == 1 and _RETRACTS.match(sentence.text):
            worth = max(worth, best_of_turn.get(sentence.turn - 1, 0))
        best_of_turn[sentence.turn] = max(worth, best_of_turn.get(sentence.turn, 0))
        worths.append(worth)
    return worths


def _worth(sentence: Sentence, now: Position) -> float:
    if sentence.role == "filler" and not (sentence.aside or sentence.corrects):
        return 0
    if sentence.role == "complaint" and sentence.turn not in (now.turn, now.origin):
        return 0  # it would read as live; if it still is, a failing check or the goal says so
    is_idle = sentence.role == "question" and not (sentence.corrects or sentence.score)
    if is_idle and len(topic_words(sentence.text)) < 4:
        return 0
    is_bare_pick = sentence.role == "choice" and len(sentence.text) < 4  # often the next job from a menu
    half_life = 10 if is_bare_pick else _HALF_LIVES.get(sentence.role, 80) * (4 if sentence.turn == now.origin else 1)
    age = _age(sentence, now)
    if age > 2 * half_life:
        return 0
    return likelihood(user_features(sentence, now), USER_WEIGHTS) * fade(age, half_life)


def _age(sentence: Sentence, now: Position) -> float:
    """In turns. The more a sentence is worded to last, the sooner it stops ageing; an order never does."""
    age = now.turn - sentence.turn + TURNS_A_COMPACTION * (now.compactions - sentence.source.compactions)
    if sentence.score < 0.25:
        return age
    return age / (1 + sentence.score) if sentence.role == "request" else min(age, 6 / sentence.score)


def _stock_phrasing(said: list[Sentence]) -> list[float]:
    """For each sentence, the share of its word pairs that the user keeps saying. Habit carries little news."""
    pairs = [_word_pairs(sentence.text) for sentence in said]
    stock = {pair for pair, count in Counter(chain.from_iterable(pairs)).items() if count > 3}
    return [len(found & stock) / max(len(found), 1) for found in pairs]


@lru_cache(maxsize=512)  # as for `topic_words`
def _word_pairs(text: str) -> frozenset[str]:
    return frozenset(map(" ".join, pairwise(text.lower().split())))


def remark_facts(said: list[Sentence], now: Position) -> Iterator[Fact]:
    worth = dict(zip(map(id, said), worths_of(said, now), strict=True))
    for passage in _passages(said):
        first = passage[0]
        worths = {sentence.place: worth[id(sentence)] for sentence in passage}
        ranked = sorted(passage, key=lambda sentence: -worths[sentence.place])
        best = [
            s for rank, s in enumerate(ranked) if not rank or sum(len(r.text) for r in ranked[: rank + 1]) <= _BRIEF
        ]
        text = quote(passage)
        yield Fact(
            "decision" if first.role == "choice" else "remark",
            f"{identity(passage)} {worded(first.aside)}".rstrip(),
            "user",
            first.source.line,
            shorten(text, 400),
            worth_together(list(worths.values())),
            brief=shorten(quote(best, passage), _BRIEF + 50) if first in best or not first.aside else "",
            brief_share=share_of_worth([worths[s.place] for s in best], list(worths.values())),
            aside=worded(first.aside),
            quoted=True,
            message=first.source.text,
            order=first.turn + first.place / 1000,
        )


def _passages(said: list[Sentence]) -> list[list[Sentence]]:
    """The sentences of a paragraph explain each other, so they are shown together. A choice stands alone."""
    passages: list[list[Sentence]] = []
    for sentence in said:
        passage = passages[-1] if passages else []
        if passage and _continues(passage, sentence):
            passage.append(sentence)
        else:
            passages.append([sentence])
    return passages


def _continues(passage: list[Sentence], sentence: Sentence) -> bool:
    last = passage[-1]
    if (last.turn, last.place + 1) != (sentence.turn, sentence.place) or "choice" in (last.role, sentence.role):
        return False
    has_room = sum(len(other.text) for other in passage) + len(sentence.text) <= _FULL
    is_short = last.text.endswith(":") or len(sentence.text) < 25
    return has_room and (is_short or last.paragraph == sentence.paragraph)
