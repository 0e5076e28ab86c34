"""A linear model of what a user's sentence is: a rule, a fact, a goal, a paste, or none of these."""

from collections.abc import Iterator
from functools import cache, lru_cache
from math import exp

from msgspec import Struct, json

from compactor.core.tables import DATA
from compactor.select.features import Features, features_of
from compactor.select.sentences import Scores, Turn
from compactor.text.sentences import is_english


class Model(Struct):
    credit: str
    version: str  # a digest of the weights
    weights: dict[str, dict[str, tuple[int, ...]]]  # by group and feature, hundredths in the order of `Scores`


@cache
def load_model() -> Model:
    return json.decode((DATA / "classifier.json").read_bytes(), type=Model)


def scores_of(turn: Turn) -> Iterator[Scores]:
    """For each sentence of the turn."""
    for sentence, groups in zip(turn.sentences, features_of(turn), strict=True):
        # These are odds against the label "none".
        rule, fact, goal, paste = (exp(sum(logits)) for logits in zip(*map(_logits, groups), strict=True))
        if not (sentence.text.isascii() or is_english(sentence.text)):
            paste = 0  # the corpus is nearly all English, so the model takes other languages for pastes
        total = 1 + rule + fact + goal + paste
        yield Scores(rule / total, fact / total, goal / total, paste / total)


@lru_cache(maxsize=16)  # the sentences of a message share its features
def _logits(features: Features) -> list[float]:
    rule = fact = goal = paste = 0
    for row in filter(None, map(load_model().weights[features.group].get, features.names)):
        rule, fact, goal, paste = rule + row[0], fact + row[1], goal + row[2], paste + row[3]
    return [total * features.value / 100 for total in (rule, fact, goal, paste)]
