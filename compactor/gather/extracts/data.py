"""A call's arguments and result as data, and paths into them."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from compactor.gather.extracts.names import fits, words_of
from compactor.text.redact import Redactor

_LONGEST_DOCUMENT = 500_000
_LONGEST_LITERAL = 20_000
_MOST_ITEMS = 50
_DEEPEST = 8


def parsed(text: str, most_items: int | None = _MOST_ITEMS) -> Any:
    """JSON, or what Python prints for a dict, out of MCP's envelope. Anything else stays text."""
    start = text.lstrip()[:2]
    if not start.startswith(("{", "[")) or len(text) > _LONGEST_DOCUMENT:
        return text
    try:
        if start == "{'" and len(text) < _LONGEST_LITERAL:
            from ast import literal_eval

            return _bounded(literal_eval(text.strip()), _DEEPEST, most_items)
        data = _bounded(json.loads(text, strict=False), _DEEPEST, most_items)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    match data:
        case {"isError": True}:
            return data
        case {"content": [{"type": "text", "text": str(inner)}]} | [{"type": "text", "text": str(inner)}]:
            return parsed(inner, most_items)
    return data


def _bounded(value: Any, depth: int, most_items: int | None) -> Any:
    if isinstance(value, dict):
        return {str(key): _bounded(item, depth - 1, most_items) for key, item in value.items()} if depth else {}
    if isinstance(value, list | tuple):
        return [_bounded(item, depth - 1, most_items) for item in value[:most_items]] if depth else []
    return value


def values_at(data: Any, steps: list[str], name: str = "") -> Iterator[tuple[str, Any]]:
    """Each value with its key. A step is a key's glob, in any case, or a position; other steps go through lists."""
    if not steps:
        if data not in (None, "", [], {}):
            yield name, data
    elif isinstance(data, dict):
        for key, value in data.items():
            if _is_step(str(key), steps[0]):
                yield from values_at(value, steps[1:], str(key))
    elif isinstance(data, list):
        is_position = steps[0].isascii() and steps[0].isdigit()
        for item in data[int(steps[0]) :][:1] if is_position else data:
            yield from values_at(item, steps[1:] if is_position or steps[0] == "*" else steps, name)


def changed_at(data: Any, steps: list[str], change: Callable[[Any], Any]) -> Any:
    """A copy in which each value that `values_at` would find is changed."""
    if not steps:
        return change(data)
    step, *rest = steps
    if isinstance(data, dict):
        return {key: changed_at(item, rest, change) if _is_step(str(key), step) else item for key, item in data.items()}
    if not isinstance(data, list):
        return data
    if step.isascii() and step.isdigit():
        return [changed_at(item, rest, change) if place == int(step) else item for place, item in enumerate(data)]
    return [changed_at(item, rest if step == "*" else steps, change) for item in data]


def _is_step(key: str, step: str) -> bool:
    return fits(key.lower(), step) or fits("_".join(words_of(key[:80])), step)


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, str(key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, name)
    elif value is not None:
        yield name, str(value)


def written(name: str, value: Any, redact: Redactor) -> str:
    """A value as redacted text. Its key is needed, since `password` hides whatever it holds."""
    if isinstance(value, dict | list):
        return redact(json.dumps(redact.values(value, name), ensure_ascii=False, separators=(",", ":"), default=str))
    return str(redact.values(json.dumps(value) if isinstance(value, bool) else str(value), name))
