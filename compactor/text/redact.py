"""Secrets become `[redacted]`. Looking random is never enough, so hashes, UUIDs and paths stay."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from compactor.text.masks import MASK, with_masks
from compactor.text.secrets.finder import secret_fields, secret_spans
from compactor.text.secrets.known import KnownSecrets
from compactor.text.secrets.table import compiled
from compactor.text.strings import cut, head, one_line, printable

__all__ = ["MASK", "LearningRedactor", "Redactor", "masked_answer", "redact"]

_LONGEST_REMEMBERED = 20_000


def redact(text: str) -> str:
    """For a text that stands alone."""
    return Redactor()(text)


def masked_answer(question: str, answer: str) -> str:
    """A password has no shape. Given alone, only the question shows what it is."""
    is_one_word = len(answer) >= 6 and len(answer.split(maxsplit=1)) == 1
    return MASK if is_one_word and compiled("<<asks_for_secret>>").match(question[:500]) else answer


class Redactor:
    """The built-in redaction, then a policy's own. Nothing can switch the first off.

    The secrets in `known` are masked wherever they occur.
    """

    def __init__(self, extra: Sequence[Callable[[str], str]] = (), known: KnownSecrets | None = None) -> None:
        self._extra = extra
        self._known = known or KnownSecrets()
        self._remembered = lru_cache(maxsize=256)(self._redact)  # a message is kept in several places
        self._kept = lru_cache(maxsize=256)(self._keep)  # paths and commands recur, and gatherers share them

    def __call__(self, text: str) -> str:
        return self._remembered(text) if len(text) <= _LONGEST_REMEMBERED else self._redact(text)

    def _redact(self, text: str) -> str:
        text = printable(text)
        if spans := secret_spans(text):
            spans += self._repeats(text, [text[start:end] for start, end in spans])
        if spans or self._known.fingerprints:
            text = with_masks(text, [*spans, *self._known.spans(text)])
        for mask in self._extra:
            text = mask(text)
        return text

    def _repeats(self, text: str, secrets: list[str]) -> Iterable[tuple[int, int]]:
        found = KnownSecrets()
        for secret in secrets:
            found.learn(secret)
        return found.spans(text)

    def keep(self, text: str, limit: int) -> str:
        """Raw text as it may be retained: redacted first, then on one line and cut."""
        return self._kept(text, limit) if len(text) <= _LONGEST_REMEMBERED else self._keep(text, limit)

    def _keep(self, text: str, limit: int) -> str:
        start = head(text, limit * 4 + 2000)
        return cut(one_line(self(start)) + ("" if len(start) == len(text) else " …"), limit)

    def values(self, data: Any, name: str = "") -> Any:
        """JSON data with every string redacted, and all that stands under a key such as `password` masked."""
        return self._values(data, bool(name and secret_fields({name: data})))

    def _values(self, data: Any, is_secret: bool) -> Any:
        if isinstance(data, dict):
            secret = set(data if is_secret else secret_fields(data))
            return {self(str(key)): self._values(value, key in secret) for key, value in data.items()}
        if isinstance(data, list):
            return [self._values(value, is_secret) for value in data]
        if is_secret and data and not isinstance(data, bool):
            return MASK
        return self(data) if isinstance(data, str) else data


class LearningRedactor(Redactor):
    """Adds each secret that it finds to `known`, for the texts of one session."""

    def __init__(self, extra: Sequence[Callable[[str], str]], known: KnownSecrets) -> None:
        super().__init__(extra, known)
        self.learnt: list[str] = []  # for the caller to take, and to mask in what it kept earlier

    def learn(self, secret: str) -> None:
        if spellings := self._known.learn(secret):
            self.learnt += spellings
            self._remembered.cache_clear()
            self._kept.cache_clear()

    def learn_from(self, text: str) -> None:
        """For text that is not retained, though a secret from it may be."""
        for start, end in secret_spans(text):
            self.learn(text[start:end])

    def learn_from_fields(self, data: dict[str, Any]) -> None:
        for secret in _secrets_among(data):
            self.learn(secret)

    def _repeats(self, text: str, secrets: list[str]) -> Iterable[tuple[int, int]]:
        for secret in secrets:
            self.learn(secret)
        return ()


def _secrets_among(data: Any, depth: int = 6) -> Iterator[str]:
    if isinstance(data, dict):
        yield from (data[key] for key in secret_fields(data) if isinstance(data[key], str))
    for item in data.values() if isinstance(data, dict) else data[:50]:
        if depth and isinstance(item, dict | list):
            yield from _secrets_among(item, depth - 1)
