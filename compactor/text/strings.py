"""Making untrusted text safe to show, and short."""

import re
from collections.abc import Iterable

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))"
_INVISIBLE = r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
_ORDINARY = bytes(range(0x20, 0x7F)) + b"\n\t"
_SURROGATES = r"[\ud800-\udfff]"


def printable(text: str) -> str:
    """Without terminal escapes, control or invisible characters, and lone surrogates."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    unusual = text.encode(errors="surrogatepass").translate(None, _ORDINARY)
    if not unusual or unusual.decode(errors="surrogatepass").isprintable():
        return text
    text = re.sub(_INVISIBLE, "", text)
    return text if text.isascii() else re.sub(_SURROGATES, "\ufffd", text)


def holds_any(text: str, parts: Iterable[str]) -> bool:
    for part in parts:  # noqa: SIM110 (`any` over a generator costs more than the search)
        if part in text:
            return True
    return False


def one_line(text: str) -> str:
    return " ".join(text.split())


def head(text: str, limit: int) -> str:
    """The start of raw text, in whole words, so that redaction never meets half a secret."""
    if len(text) <= limit:
        return text
    end = limit
    while end and "!" <= text[end] <= "~":
        end -= 1
    return text[:end]


def cut(text: str, limit: int) -> str:
    """At most `limit` characters, ending at a word where one is near, with the cut marked."""
    if len(text) <= limit:
        return text
    end = text.rfind(" ", limit * 2 // 3, limit)
    return text[: end if end > 0 else limit - 1].rstrip(" ,;:") + "…"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
