"""Comparing a call's values for `key` and `where`. That goes by digests, so it works for masked values too."""

import re
from collections.abc import Iterable
from hashlib import sha256

from compactor.text.redact import MASK
from compactor.text.strings import one_line

MISSING = "missing"  # the subject of a call that lacks part of its key; it matches nothing

_SEAL = r"\[redacted:([0-9a-f]{12})\]"


def plain_key(text: str) -> str:
    return one_line(text).casefold().removeprefix("#")[:300]


def digest_of(value: object) -> str:
    """The same for 42, 42.0 and "42", and in any letter case."""
    text = str(value)
    if seal := re.fullmatch(_SEAL, text):
        return seal[1]
    if re.fullmatch(r"-?\d+\.0", text):
        text = text.removesuffix(".0")
    return sha256(one_line(text).casefold().removeprefix("#").encode(errors="replace")).hexdigest()[:12]


def subject_of(values: Iterable[str]) -> str:
    """What a fact is about, as one digest of its key's values."""
    values = list(values)
    if not values or any(MASK in value for value in values):
        return MISSING
    return digest_of(" ".join(map(digest_of, values)))


def sealed(value: object) -> str:
    """What stands in a call for a masked value, until it is shown."""
    return f"[redacted:{digest_of(value)}]"


def seals_in(text: str) -> str:
    return "".join(re.findall(_SEAL, text)) if "[redacted:" in text else ""


def without_seals(text: str) -> str:
    return re.sub(_SEAL, MASK, text)
