"""No fault of ours fails the agent's turn."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from compactor.core.errors import CompactorError

log = logging.getLogger("compactor")


@contextmanager
def tolerating(consequence: str) -> Iterator[None]:
    try:
        yield
    except CompactorError as error:
        log.warning("%s; %s", error, consequence)
    except Exception as error:  # its own message may quote the conversation, so only its type and place are logged
        frames = "".join(traceback.format_tb(error.__traceback__))
        log.error("unexpected %s; %s\n%s", type(error).__name__, consequence, frames)
