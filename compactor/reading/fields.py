"""Hosts change their formats, so every field of a record is optional and may have any type."""

from typing import Any

from compactor.reading.protocol import Record


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def table(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: Any) -> str:
    """The text of a string, or of a list of content blocks. Images and the like are left out."""
    if isinstance(content, str):
        return content
    return "\n".join(text for block in tables(content) if (text := string(block.get("text"))))
