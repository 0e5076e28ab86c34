"""Redacting the paths and commands that a session names again and again, once each."""

from functools import lru_cache

from compactor.text.redact import Redactor


@lru_cache(maxsize=128)
def keep(redact: Redactor, text: str, limit: int) -> str:
    return redact.keep(text, limit)
