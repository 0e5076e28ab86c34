"""Ranking passages in one pass and bounded memory. Rare words count most, and then words that stand together."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from compactor.core.errors import CompactorError
from compactor.core.events import Restart
from compactor.core.snapshot import Snapshot
from compactor.gather.masking import PathMasker, masks_with
from compactor.gather.secrets import learning_from_all
from compactor.policy.models import Policy
from compactor.reports.recall.sources import Passage, in_events, in_facts
from compactor.text.known_values import KnownValues
from compactor.text.redact import LearningRedactor
from compactor.text.secrets.known import KnownSecrets
from compactor.text.strings import head, one_line
from compactor.transcript.transcript import Transcript

_BEFORE, _AFTER = 100, 200  # characters shown around a match
_MARGIN = 16_000  # kept until redaction: more than the longest secret, a private key
_MOST_TERMS = 12
_MOST_ANCHORS = 12  # occurrences of one word that are tried in one text
_KEPT = 60
_WEIGHT = {"user": 1.3, "project": 1.2, "agent": 1.0, "tool": 1.0, "system": 0.9}


@dataclass(slots=True)
class _Hit:
    passage: Passage
    terms: list[str]  # those near the match, or in the tool's name


class Search:
    def __init__(self, words: Sequence[str], policies: Sequence[Policy]) -> None:
        """What any of the policies masks can be neither found nor shown."""
        terms = [word.strip("\"'`,?") for word in " ".join(words).lower().split()]
        self._terms = list(dict.fromkeys(filter(None, terms)))[:_MOST_TERMS]
        if not self._terms:
            raise CompactorError("recall needs at least one word to search for")
        known = KnownValues()
        self._masker = PathMasker([path for policy in policies for path in policy.masked_paths], known)
        masks = [mask for policy in policies for mask in masks_with(known, policy)]
        self._redact = LearningRedactor(masks, KnownSecrets())
        self._start_over()

    def read_transcript(self, transcript: Transcript) -> None:
        self._read(in_events(learning_from_all(self._masker.masked(transcript.events()), self._redact)))

    def read_facts(self, snapshot: Snapshot) -> None:
        self._read(in_facts(snapshot))

    def _start_over(self) -> None:
        self._texts = 0
        self._texts_with: Counter[str] = Counter()
        self._hits: dict[tuple[str, str], _Hit] = {}

    def _read(self, passages: Iterable[Passage | Restart]) -> None:
        for passage in passages:
            if isinstance(passage, Restart):
                self._start_over()
                continue
            self._texts += 1
            lowered = _lowered(passage.text)
            present, naming = [term for term in self._terms if term in lowered], self._naming(passage.tool)
            if present or naming:
                self._texts_with.update({*present, *naming})
                self._note(passage, lowered, present)

    def results(self) -> list[Passage]:
        """The best first. The words are looked for again after redaction, so that a secret cannot be searched for."""
        redact, found = self._redact, list[Passage]()
        for hit in self._ranked():
            text = one_line(redact(hit.passage.text))
            lowered = _lowered(text)
            present = [term for term in hit.terms if term in lowered]
            excerpt = _excerpt(text, self._best_place(lowered, present)[0])
            is_new = present and not any(excerpt.strip("…") in other.text for other in found)
            if is_new or self._naming(redact(hit.passage.tool)):
                found.append(replace(hit.passage, source=redact.keep(hit.passage.source, 60), text=excerpt))
        return found

    def _naming(self, tool: str) -> list[str]:
        """The terms that are whole words of its name, so that "as" does not find every use of Bash."""
        words = _name_words(tool)
        return [term for term in self._terms if words and _name_words(term) in words]

    def _note(self, passage: Passage, lowered: str, present: list[str]) -> None:
        place, near = self._best_place(lowered, present)
        start, text = max(0, place - _MARGIN), passage.text
        margin = head(text[start : place + _MARGIN + 1], place - start + _MARGIN)
        if start:
            margin = "… " + "".join(margin.split(None, 1)[1:])  # a first word may be half a secret
        naming = self._naming(passage.tool)
        key = (passage.source if naming else passage.owner, text[max(0, place - _BEFORE) : place + _AFTER])
        self._hits[key] = _Hit(replace(passage, text=margin), list(dict.fromkeys([*near, *naming])))
        if len(self._hits) > 4 * _KEPT:
            best = set(map(id, self._ranked()))
            self._hits = {key: hit for key, hit in self._hits.items() if id(hit) in best}

    def _best_place(self, lowered: str, present: list[str]) -> tuple[int, list[str]]:
        """Where the most words stand together, and which they are."""
        best: tuple[int, list[str]] = (0, [])
        for term in sorted(present, key=self._texts_with.__getitem__):
            place = -_AFTER
            for _ in range(_MOST_ANCHORS):
                place = lowered.find(term, place + _AFTER)
                if place < 0:
                    break
                window = lowered[max(0, place - _BEFORE) : place + len(term) + _AFTER]
                near = [other for other in present if other in window]
                if len(near) == len(present):
                    return place, near
                best = max(best, (place, near), key=lambda found: len(found[1]))
        return best

    def _ranked(self) -> list[_Hit]:
        rarity = {term: math.log(1 + self._texts / count) for term, count in self._texts_with.items()}

        def rank(hit: _Hit) -> tuple[float, int]:
            weight = _WEIGHT[hit.passage.owner] * math.sqrt(len(hit.terms))
            return weight * sum(rarity[term] for term in hit.terms), hit.passage.line

        return sorted(self._hits.values(), key=rank, reverse=True)[:_KEPT]


def _lowered(text: str) -> str:
    """Of the same length, so that a place in one is a place in the other."""
    return text.replace("İ", "i").lower()


@lru_cache(maxsize=256)
def _name_words(name: str) -> str:
    """With a space at either end, so that `in` compares whole words."""
    return f" {re.sub(r'[-_.:/]+', ' ', name.lower())} " if name else ""


def _excerpt(text: str, place: int) -> str:
    if len(text) <= _BEFORE + _AFTER:
        return text
    start, end = max(0, place - _BEFORE), place + _AFTER
    if start:
        start = text.find(" ", start, place) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - 40, end), 0) or end
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
