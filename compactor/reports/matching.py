"""Whether a summary holds a fact, judged by words alone. A paraphrase cannot be proved, so it is uncertain."""

import re
from itertools import pairwise
from typing import Literal

from compactor.core.facts import Fact
from compactor.text.negation import LEAVING_OUT, negation_pattern
from compactor.text.sentences import sentences, topic_words

Verdict = Literal["kept", "uncertain", "lost"]

_KEPT = 0.8  # of its key words, within one sentence
_NEARBY = 0.3  # within two
_ANYWHERE = 0.7
_FEWEST_WORDS = 3  # fewer than this turn up by chance

_NEGATION = re.compile(negation_pattern(*LEAVING_OUT, "stop"), re.IGNORECASE)


class HostSummary:
    def __init__(self, text: str) -> None:
        self._plain = _plain(text)
        self._sentences = [(part, topic_words(part)) for line in text.split("\n") for part in sentences(line)]
        self._words = topic_words(text)

    def judge(self, fact: Fact) -> Verdict:
        if any(_plain(form).strip() and _plain(form) in self._plain for form in _proofs(fact)):
            return "kept"
        if fact.path and fact.kind in ("file", "read"):
            return "uncertain" if _plain(fact.path.rpartition("/")[2]) in self._plain else "lost"
        words = topic_words(fact.brief or fact.text)
        if not words or (fact.evidence and self._holds_an_id_of(fact)):
            return "uncertain"
        if len(words) >= _FEWEST_WORDS and self._has_sentence_with(words, is_negated=bool(_NEGATION.search(fact.text))):
            return "kept"
        return "uncertain" if self._has_traces_of(words) else "lost"

    def _has_sentence_with(self, words: frozenset[str], is_negated: bool) -> bool:
        close = (sentence for sentence, own in self._sentences if _share(words, own) >= _KEPT)
        return any(bool(_NEGATION.search(sentence)) == is_negated for sentence in close)

    def _has_traces_of(self, words: frozenset[str]) -> bool:
        neighbours = pairwise([frozenset[str](), *(own for _, own in self._sentences)])
        is_nearby = any(_share(words, first | second) >= _NEARBY for first, second in neighbours)
        return is_nearby or _share(words, self._words) >= _ANYWHERE

    def _holds_an_id_of(self, fact: Fact) -> bool:
        """A summary names a call's record, and seldom its tool."""
        ids = (word for word in (fact.brief or fact.text).split() if len(word) > 2 and any(map(str.isdigit, word)))
        return any(_plain(id) in self._plain for id in ids)


def _proofs(fact: Fact) -> list[str]:
    """Any of these, word for word, shows that the fact is there."""
    record = fact.evidence.record_id if fact.evidence else ""
    return [fact.text, fact.brief, record if len(record) > 4 else ""]


def _plain(text: str) -> str:
    """Words alone, since a summary adds its own quotes and markup."""
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def _share(words: frozenset[str], within: frozenset[str]) -> float:
    """A long word says more than a short one."""
    return sum(map(len, words & within)) / sum(map(len, words))
