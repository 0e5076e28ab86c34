"""Secrets become `[redacted]`. Shapes are matched, never entropy, so hashes, UUIDs and paths stay."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

from msgspec import Struct, convert

from compactor.core.tables import load_table
from compactor.text.strings import cut, head, one_line, printable

MASK = "[redacted]"

_LONGEST_REMEMBERED = 20_000
_LONG_WORD = re.compile(rb" [^ ]{15,}")  # no token is shorter
_WORDS_APART = re.sub(rb"[^\w.\x80-\xff-]", b" ", bytes(range(256)))  # for `translate`


class _Shape(Struct, frozen=True, forbid_unknown_fields=True):
    """`data/secrets.toml` explains the fields."""

    pattern: str
    clues: tuple[str, ...] = ("",)
    precheck: Literal["", "token", "assignment"] = ""
    only_if: Literal["", "literal", "assigned"] = ""


@cache
def _part(name: str) -> str:
    table = load_table("secrets")
    return "|".join(table["tokens"].values()) if name == "token" else _expanded(table["parts"][name])


def _expanded(pattern: str) -> str:
    return re.sub(r"<<(\w+)>>", lambda reference: _part(reference[1]), pattern)


@cache
def _shapes_by_clue() -> list[tuple[str, _Shape]]:
    rows = [row | {"pattern": _expanded(row["pattern"])} for row in load_table("secrets")["shapes"]]
    return [(clue, shape) for shape in convert(rows, list[_Shape]) for clue in shape.clues]


def _may_occur(shape: _Shape, text: str) -> bool:
    if shape.precheck == "token":
        long_words = _LONG_WORD.findall(f" {text}".encode(errors="replace").translate(_WORDS_APART))
        return bool(long_words and re.search(_part("token"), b"".join(long_words).decode()))
    return not shape.precheck or bool(re.search(_part("name_and_sign"), text.lower()))


def _is_secret(shape: _Shape, match: re.Match[str]) -> bool:
    if shape.only_if == "literal":
        return not re.match(_part("placeholder"), match["secret"])
    return not shape.only_if or _is_assigned_secret(match)


def _is_assigned_secret(match: re.Match[str]) -> bool:
    """Tells `token = "f3a9…"` from `token: string` and from "the token is expired"."""
    value = match["secret"].rstrip(".)]}?!:")
    if re.match(_part("code"), value):
        return False
    is_password = match["name"].lower().startswith(("pass", "pwd"))
    in_quotes = match.string[match.start("secret") - 1] in "\"'"
    is_named_plainly = is_password or (match["name"].lower() != "token" and len(value) >= 8 and " " not in value)
    if (is_named_plainly and in_quotes) or (match["sign"] == "=" and (is_password or match["name"].isupper())):
        return value.lower() not in ("none", "null", "true", "false", "password")
    return " " not in value and _looks_random(value, is_password)


def _looks_random(value: str, is_password: bool) -> bool:
    is_mixed = any(c.isdigit() for c in value) and (is_password or any(c.isalpha() for c in value))
    return (is_mixed and len(value) >= (6 if is_password else 8)) or len(value) >= 32


def redact(text: str) -> str:
    lowered = text.lower()
    for shape in dict.fromkeys([shape for clue, shape in _shapes_by_clue() if clue in lowered]):
        if _may_occur(shape, text):
            text = _mask(text, shape)
    return text


def masked_answer(question: str, answer: str) -> str:
    """A password has no shape. Given alone, only the question shows what it is."""
    is_one_word = len(answer) >= 6 and len(answer.split(maxsplit=1)) == 1
    return MASK if is_one_word and re.match(_part("asks_for_secret"), question[:500]) else answer


def _mask(text: str, shape: _Shape) -> str:
    def masked(match: re.Match[str]) -> str:
        if not _is_secret(shape, match):
            return match[0]
        return text[match.start() : match.start("secret")] + MASK + text[match.end("secret") : match.end()]

    return re.sub(shape.pattern, masked, text)


class Redactor:
    """The built-in redaction, then a policy's own. Nothing can switch the first off."""

    def __init__(self, extra: Sequence[Callable[[str], str]] = ()) -> None:
        self._extra = extra
        self._remembered = lru_cache(maxsize=64)(self._redact)  # several gatherers keep the same path or message

    def __call__(self, text: str) -> str:
        return self._remembered(text) if len(text) <= _LONGEST_REMEMBERED else self._redact(text)

    def _redact(self, text: str) -> str:
        text = redact(printable(text))
        for mask in self._extra:
            text = mask(text)
        return text

    def keep(self, text: str, limit: int) -> str:
        """Raw text as it may be retained: redacted first, then on one line and cut."""
        start = head(text, limit * 4 + 2000)
        return cut(one_line(self(start)) + ("" if len(start) == len(text) else " …"), limit)

    def values(self, data: Any, name: str = "") -> Any:
        """JSON data with every string redacted, and all that stands under a key such as `password` masked."""
        is_secret = re.search(_part("secret_key"), name)
        if isinstance(data, dict):
            return {self(str(key)): self.values(value, name if is_secret else str(key)) for key, value in data.items()}
        if isinstance(data, list):
            return [self.values(value, name) for value in data]
        if is_secret and data and not isinstance(data, bool):
            return MASK
        return self(data) if isinstance(data, str) else data
