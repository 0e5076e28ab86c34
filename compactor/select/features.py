"""What the classifier sees of a sentence. A change here needs new weights: run `tests/benchmarks/train.py`."""

import re
from itertools import pairwise

from msgspec import Struct

from compactor.select.sentences import Sentence, Turn

_TOKEN = re.compile(r"[a-z]+(?:'[a-z]+)?|\d|[^\W\d]|[^\w\s]")  # other scripts go by the character
_NUMBER = re.compile(r"\d+")
_SPEAKER = frozenset("i i'm i'd i've me my we our us you your let's lets please ?".split())
_LONGEST = 600
_MOST_IN_MESSAGE = 30  # sentences


class Features(Struct):
    """The features of one group that are present. Each has the same value."""

    group: str
    names: frozenset[str]
    value: float


def features_of(turn: Turn) -> tuple[list[list[Features]], list[Features]]:
    """Those of each sentence, and those that all the sentences of the message share."""
    tokens = [_tokens(sentence.text) for sentence in turn.sentences]
    words = [frozenset(own) for own in tokens]
    message = frozenset().union(*words[:_MOST_IN_MESSAGE])
    around: list[frozenset[str]] = [frozenset(), *words, frozenset()]
    by_sentence = [
        [
            _bag("word", words[at]),
            _bag("pair", frozenset(map(" ".join, pairwise(["^", *tokens[at], "$"])))),
            _bag("neighbour", around[at] | around[at + 2], 0.5),
            Features("shape", _sentence_shape(sentence, at, len(words)), 0.4),
        ]
        for at, sentence in enumerate(turn.sentences)
    ]
    return by_sentence, [_bag("message", message, 0.5), Features("shape", _message_shape(turn, message), 0.4)]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(_NUMBER.sub("0", text[:_LONGEST].lower().replace("’", "'")))


def _bag(group: str, names: frozenset[str], weight: float = 1) -> Features:
    """Scaled so that a long text is not taken for a more certain one."""
    return Features(group, names, weight / (len(names) + 3) ** 0.5)


def _message_shape(turn: Turn, words: frozenset[str]) -> frozenset[str]:
    lower_case = sum(sentence.text[0].islower() for sentence in turn.sentences) / max(len(turn.sentences), 1)
    is_formal = all(sentence.text.endswith((".", ":")) for sentence in turn.sentences) and not lower_case
    has_speaker = not _SPEAKER.isdisjoint(words)
    return frozenset(
        [
            "bias",
            f"formal {is_formal}, speaker {has_speaker}, sentences {min(len(turn.sentences), 4)}",
            f"formal {is_formal}, speaker {has_speaker}, code {'`' in turn.text}",
            f"sentences {len(turn.sentences).bit_length()}",
            f"size {(len(turn.text) // 16).bit_length()}",
            f"pasted {(len(turn.pasted) // 40).bit_length()}",
            f"turn {min(turn.number - 1, 31).bit_length()}",
            f"lower case {round(3 * lower_case)}",
            *(f"message has {mark}" for mark in ("**", "`", "—") if mark in turn.text),
        ]
    )


def _sentence_shape(sentence: Sentence, place: int, count: int) -> frozenset[str]:
    return frozenset(
        [
            f"length {len(sentence.text).bit_length()}",
            f"place {place.bit_length()}",
            f"from the end {(count - 1 - place).bit_length()}",
            f"item {sentence.is_item}",
            f"capital {sentence.text[0].isupper()}, full stop {sentence.text.endswith('.')}",
            *(f"cue {name}" for name in sentence.hints),
        ]
    )
