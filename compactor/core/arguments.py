"""Checking the library's arguments. A misplaced one may be the conversation, so no error quotes it."""

import os
import re
from typing import Any

from compactor.core.errors import CompactorError

_LIKE_A_PATH = r"[a-z_-]{1,20}|(?:[A-Za-z]:)?[\w.~/\\-]*[./\\][\w~/\\-]+"


class ArgumentTypeError(CompactorError, TypeError):
    """Either kind of handler catches it."""


def check_type(name: str, value: object, types: tuple[Any, ...], expected: str) -> None:
    if not isinstance(value, types):
        raise ArgumentTypeError(f"{name}: expected {expected}, got {type(value).__name__}")


def checked_path(name: str, value: Any, expected: str) -> str:
    """One that exists, or that is plainly a path, so that a later error can safely name it."""
    check_type(name, value, (str, os.PathLike), expected)
    path = os.fsdecode(value)
    is_plain = (
        len(path) < 1000 and "\0" not in path and (not isinstance(value, str) or re.fullmatch(_LIKE_A_PATH, path))
    )
    if not is_plain and not os.path.exists(path):
        raise CompactorError(f"{name}: expected {expected}, got text that names no file or folder")
    return path
