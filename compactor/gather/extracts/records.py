"""The id of the record that a call made or changed, where the policy does not say where it is."""

import re
from collections.abc import Iterator
from typing import Any

from compactor.core.events import ToolCall
from compactor.gather.extracts.names import short_name, words_of

# The last word of a key that holds an id. Of bare keys, people know the earlier ones better.
_ID_WORDS = "identifier number key id sid uuid reference ref code no sha ts url".split()
_NOT_RECORDS = frozenset("status error exit zip postal country currency area phone card request trace api node".split())
_PARTIES = frozenset("user customer account owner author team channel payment method".split())
_ID_IN_TEXT = r"https?://[^\s\"'<>)]{1,150}(?<![.,])|#\w[\w-]{0,60}|\b(?=[\w-]{0,60}\d)\w[\w-]{3,60}\b"


def record_of(call: ToolCall, result: Any) -> tuple[str, Any]:
    """Its key and value. A key that the tool's name holds is best, then an id that the call brought into being."""
    nouns = _nouns(call)
    given = str(call.arguments)

    def rank(found: tuple[str, Any]) -> tuple[bool, bool, bool, int]:
        *subject, last = words_of(found[0])
        is_named = not subject or bool(nouns.intersection(subject))
        is_new = str(found[1]) not in given
        return not is_named and not _PARTIES.isdisjoint(subject), not is_named, not is_new, _order(subject, last)

    returned = min(_ids_in(result), key=rank, default=None)
    if returned and not rank(returned)[0]:
        return returned
    if isinstance(result, str) and (new := _new_in_text(result[:300], given)):
        return "", new
    if isinstance(result, dict) and (coded := next(_new_codes(result, given), None)):
        return coded
    return target_of(call) or returned or min(_ids_in(call.arguments), key=rank, default=("", ""))


def target_of(call: ToolCall) -> tuple[str, Any] | None:
    """The argument that says which record the call was aimed at."""
    nouns = _nouns(call)
    ids = list(_ids_in(call.arguments, 0))
    named = (found for found in ids if nouns.intersection(words_of(found[0])[:-1]))
    return next(named, None) or next((found for found in ids if _PARTIES.isdisjoint(words_of(found[0]))), None)


def _nouns(call: ToolCall) -> set[str]:
    words = words_of(short_name(call.name))
    return {*words, *(word.removesuffix("s") for word in words)}


def _order(subject: list[str], last: str) -> int:
    return 0 if subject and last != "url" else _ID_WORDS.index(last)


def _ids_in(data: Any, depth: int = 2) -> Iterator[tuple[str, Any]]:
    """Those at the top, or else those within, since many results wrap their record."""
    if isinstance(data, list) and data:
        data = data[0]
    if not isinstance(data, dict):
        return
    own = [(key, value) for key, value in data.items() if _is_id(str(key), value)]
    yield from own
    if depth and not own:
        for value in data.values():
            yield from _ids_in(value, depth - 1)


def _is_id(key: str, value: Any) -> bool:
    words = words_of(key[:80])
    if not words or words[-1] not in _ID_WORDS or not _NOT_RECORDS.isdisjoint(words[-2:-1]) or words == ("code",):
        return words[-3:-1] == ("pull", "request") and isinstance(value, int)
    return type(value) in (str, int) and 0 < len(str(value)) <= 150 and " " not in str(value)


def _new_codes(result: dict[str, Any], given: str) -> Iterator[tuple[str, str]]:
    """Values that look like a reference, whatever their key: RMA-1002."""
    for key, value in result.items():
        is_code = isinstance(value, str) and re.fullmatch(r"#?[A-Za-z]{1,8}[-_]?\d[\w-]{2,40}", value)
        if is_code and value not in given and (_PARTIES | _NOT_RECORDS).isdisjoint(words_of(key[:80])):
            yield key, value


def _new_in_text(text: str, given: str) -> str:
    candidates = (word for word in re.findall(_ID_IN_TEXT, text) if word.lstrip("#") not in given)
    is_date_or_amount = r"\d{4}-\d\d-\d\d\S*|\d{1,4}"
    return next((word for word in candidates if not re.fullmatch(is_date_or_amount, word)), "")
