"""Knowing a secret again where nothing marks it as one. Only fingerprints are held.

Unlike the names of `known_values.py`, a secret recurs letter for letter, which makes the search cheap enough to be
always on.
"""

import re
from collections.abc import Iterator
from hashlib import sha256
from urllib.parse import quote, unquote
from zlib import crc32

from msgspec import Struct

from compactor.text.masks import with_masks
from compactor.text.secrets.values import is_distinctive

_MOST = 2000
_MOST_FOR_A_HINT = 8
_SHORTEST_RUN = 3


class KnownSecrets(Struct, dict=True):
    """A secret is looked for wherever a run of letters and digits ends like the longest run in it."""

    fingerprints: list[str] = []  # oldest first; each is "hint run offset length digest"

    def __post_init__(self) -> None:
        self._held: set[str] = set()
        self._extents: dict[int, dict[tuple[int, int], None]] = {}  # by hint: offsets and lengths to try
        self._shortest_run = 16
        for fingerprint in self.fingerprints:
            self._index(fingerprint)

    def learn(self, secret: str) -> list[str]:
        """Its spellings that are new, so that what was kept earlier may hold them."""
        if not is_distinctive(secret):
            return []
        spellings = dict.fromkeys([secret, unquote(secret), quote(secret, safe="", errors="replace")])
        return [spelling for spelling in spellings if self._add(spelling)]

    def mask(self, text: str) -> str:
        return with_masks(text, self.spans(text))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        if not self.fingerprints:
            return
        for run in re.finditer(f"[A-Za-z0-9]{{{self._shortest_run},}}", text):
            for offset, length in self._extents.get(_hint(run[0]), ()):
                start = run.end() - offset
                if start >= 0 and _digest(text[start : start + length]) in self._held:
                    yield start, start + length

    def _add(self, secret: str) -> bool:
        run = max(re.finditer("[A-Za-z0-9]*", secret), key=lambda run: len(run[0]))
        if len(run[0]) < _SHORTEST_RUN or len(secret) > 4000 or _digest(secret) in self._held:
            return False
        self.fingerprints.append(f"{_hint(run[0])} {len(run[0])} {run.end()} {len(secret)} {_digest(secret)}")
        self._index(self.fingerprints[-1])
        if len(self.fingerprints) > _MOST:
            self._held.discard(self.fingerprints.pop(0).split()[-1])
        return True

    def _index(self, fingerprint: str) -> None:
        hint, run, offset, length, digest = fingerprint.split()
        self._held.add(digest)
        self._shortest_run = min(self._shortest_run, int(run))
        extents = self._extents.setdefault(int(hint), {})
        extents[int(offset), int(length)] = None
        if len(extents) > _MOST_FOR_A_HINT:
            del extents[next(iter(extents))]


def _hint(run: str) -> int:
    return crc32(run[-_SHORTEST_RUN:].encode()) % 1024


def _digest(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()[:10]
