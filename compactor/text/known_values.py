"""Masking a value wherever it recurs, without keeping it: only a fingerprint of its letters and digits is held.

Case, accents, spaces and punctuation do not count, so "Ana Díaz" is also found in `ana_diaz.pdf`.
"""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct

from compactor.text.masks import MASK, with_masks

_MOST = 20_000
_SHORTEST = 3  # bytes; a shorter value is in most texts by chance
_SHORT = 6  # bytes; below this a value must be a whole word, and not the digits within a hash

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af"  # scripts in which a word can end at any character
# Text that holds JSON has its escapes still in it.
_PIECE = rf"\\u(?P<code>[0-9a-fA-F]{{4}})|(?P<gap>\\[nrt])|[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+"


class _Piece(NamedTuple):
    """A run of letters or of digits."""

    letters: str
    start: int
    end: int


class KnownValues(Struct, dict=True):
    fingerprints: list[str] = []  # oldest first; each is "hint length digest"

    def __post_init__(self) -> None:
        self._held = set(self.fingerprints)
        self._lengths: dict[int, set[int]] = {}  # by hint, which spares most words a digest
        for fingerprint in self.fingerprints:
            self._index(fingerprint)

    def learn(self, value: str) -> bool:
        """Whether it is new, so that what was kept earlier may hold it."""
        letters = "".join(piece.letters for piece in _pieces(value))
        is_too_short = len(letters) < 2 or len(letters.encode()) < _SHORTEST
        if is_too_short or f"[{letters}]" == MASK or (fingerprint := _fingerprint(letters)) in self._held:
            return False
        self.fingerprints.append(fingerprint)
        self._held.add(fingerprint)
        self._index(fingerprint)
        if len(self.fingerprints) > _MOST:
            self._held.discard(self.fingerprints.pop(0))
        return True

    def mask(self, text: str) -> str:
        if not self.fingerprints:
            return text
        return with_masks(text, self._spans(list(_pieces(text))))

    def _index(self, fingerprint: str) -> None:
        hint, length, _ = fingerprint.split()
        self._lengths.setdefault(int(hint), set()).add(int(length))

    def _spans(self, pieces: list[_Piece]) -> Iterator[tuple[int, int]]:
        """Where known values stand, in order of their starts."""
        letters = "".join(piece.letters for piece in pieces)
        ending_at, offset = {}, 0
        for place, piece in enumerate(pieces):
            offset += len(piece.letters)
            ending_at[offset] = place
        for offset, first in ending_at.items():
            start = offset - len(pieces[first].letters)
            for length in self._lengths.get(_hint(letters[start : start + 2]), ()):
                last = ending_at.get(start + length)
                if last is None or _fingerprint(found := letters[start : start + length]) not in self._held:
                    continue
                if len(found.encode()) >= _SHORT or _stands_alone(pieces, first, last):
                    yield pieces[first].start, pieces[last].end


def _pieces(text: str) -> Iterator[_Piece]:
    for match in re.finditer(_PIECE, text):
        letters = chr(int(match["code"], 16)) if match["code"] else match[0]
        if not (letters.isascii() and letters.isalnum()):
            letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", letters)))
        if letters and not match["gap"]:
            yield _Piece(letters.casefold(), *match.span())


def _stands_alone(pieces: list[_Piece], first: int, last: int) -> bool:
    joins_earlier = first > 0 and pieces[first - 1].end == pieces[first].start and pieces[first - 1].letters.isascii()
    joins_later = last + 1 < len(pieces) and pieces[last].end == pieces[last + 1].start
    return not joins_earlier and not (joins_later and pieces[last + 1].letters.isascii())


def _hint(letters: str) -> int:
    return crc32(letters[:2].encode()) % 256


def _fingerprint(letters: str) -> str:
    return f"{_hint(letters)} {len(letters)} {sha256(letters.encode()).hexdigest()[:12]}"
