"""Hosts change their formats, so every field of a record is optional and may have any type."""

import re
from typing import Any

from pydantic_core import from_json

from compactor.transcript.protocol import Record


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def is_file_name(value: str) -> bool:
    """Whether an id is safe in the name of a file to look for."""
    return bool(value and re.fullmatch(r"[\w-]{1,100}", value, re.ASCII))


def integer(value: Any) -> int | None:
    return value if type(value) is int else None


def table(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def json_table(value: Any) -> Record:
    """An object, or the object that a string of JSON holds."""
    if isinstance(value, str) and value[:20].lstrip().startswith("{"):
        try:
            return table(from_json(value.encode(errors="replace")))
        except ValueError:
            return {}
    return table(value)


def texts_of(content: Any) -> list[str]:
    """The text of a string, or of each block in a list of them. Images and the like are left out."""
    blocks = content if isinstance(content, list) else [content]
    return [text for block in blocks if (text := string(block.get("text") if isinstance(block, dict) else block))]


def text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(texts_of(content))


def split_blocks(content: Any, kind: str) -> tuple[list[Record], str]:
    """The blocks of one type, and the text of them all, in one pass."""
    if not isinstance(content, list):
        return [], text_of(content)
    blocks, texts = [], []
    for block in content:
        if isinstance(block, dict):
            if block.get("type") == kind:
                blocks.append(block)
            block = block.get("text")
        if block and isinstance(block, str):
            texts.append(block)
    return blocks, "\n".join(texts)
