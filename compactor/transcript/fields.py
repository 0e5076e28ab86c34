"""Hosts change their formats, so every field of a record is optional and may have any type."""

import json
import re
from typing import Any

from compactor.transcript.protocol import Record


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def is_file_name(value: str) -> bool:
    """Whether an id is safe in the name of a file to look for."""
    return bool(value and re.fullmatch(r"[\w-]{1,100}", value, re.ASCII))


def integer(value: Any) -> int | None:
    return value if type(value) is int else None


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall("[0-9]{1,6}", version)[:3]))


def as_dict(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def dicts_in(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def parse_dict(value: Any) -> Record:
    """An object, or the object that JSON text or bytes hold. Empty if there is none."""
    if not isinstance(value, str | bytes):
        return as_dict(value)
    try:
        return as_dict(json.loads(value))
    except (ValueError, RecursionError):
        return {}


def texts_of(content: Any) -> list[str]:
    """The text of a string, or of each block in a list of them. Images and the like are left out."""
    texts = []
    for block in content if isinstance(content, list) else [content]:
        text = block.get("text") if isinstance(block, dict) else block
        if text and isinstance(text, str):
            texts.append(text)
    return texts


def text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(texts_of(content))


def blocks_of(content: Any, kind: str) -> list[Record]:
    found = []
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict) and block.get("type") == kind:
            found.append(block)
    return found
