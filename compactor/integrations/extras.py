"""Saying what to install."""

from collections.abc import Iterator
from contextlib import contextmanager

from compactor.core.errors import CompactorError


class MissingExtraError(CompactorError, ImportError):
    pass


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Goes around a framework's imports, which also fail when it is too old."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(f"this integration needs: pip install 'context-compactor[{extra}]'") from error
