"""Keeping what is remembered of a session within a fixed size."""

from typing import Any


def keep_latest(entries: dict[Any, Any], limit: int) -> None:
    """Drop the entries that were added first."""
    while len(entries) > limit:
        del entries[next(iter(entries))]
