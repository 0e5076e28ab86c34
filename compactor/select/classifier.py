"""A linear model of what a user's sentence is: a rule, a fact, a goal, a paste, or none of these."""

from collections.abc import Iterator
from functools import cache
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
    by_sentence, shared = features_of(turn)
    of_message = list(map(_logits, shared))
    for sentence, own in zip(turn.sentences, by_sentence, strict=True):
        by_label = zip(*map(_logits, own), *of_message, strict=True)
        rule, fact, goal, paste = map(exp, map(sum, by_label))  # odds against the label "none"
        if not (sentence.text.isascii() or is_english(sentence.text)):
            paste = 0  # the corpus is nearly all English, so the model takes other languages for pastes
        total = 1 + rule + fact + goal + paste
        yield Scores(rule / total, fact / total, goal / total, paste / total)


def _logits(features: Features) -> tuple[float, ...]:
    rule = fact = goal = paste = 0
    rows = filter(None, map(load_model().weights[features.group].get, features.names))
    for as_rule, as_fact, as_goal, as_paste in rows:
        rule += as_rule
        fact += as_fact
        goal += as_goal
        paste += as_paste
    scale = features.value / 100
    return rule * scale, fact * scale, goal * scale, paste * scale
