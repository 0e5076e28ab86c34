"""Going on after a fault, so that none of ours fails the agent's turn."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from compactor.core.errors import CompactorError

log = logging.getLogger("compactor")


@dataclass(frozen=True)
class Fault:
    cause: str
    consequence: str = ""
    trace: str = ""  # where it arose, if it was unexpected

    @classmethod
    def of(cls, error: BaseException, consequence: str = "") -> "Fault":
        if isinstance(error, CompactorError):
            return cls(str(error), consequence)
        # An unexpected error's own message may quote the conversation, so only its type and place are kept.
        trace = "".join(traceback.format_tb(error.__traceback__))
        return cls(f"unexpected {type(error).__name__}", consequence, trace)


Report = Callable[[Fault], None]


def report_to_logging(fault: Fault) -> None:
    if fault.trace:
        log.error("%s; %s\n%s", fault.cause, fault.consequence, fault.trace)
    else:
        log.warning("%s; %s", fault.cause, fault.consequence)


@contextmanager
def tolerating(consequence: str = "", report: Report = report_to_logging) -> Iterator[None]:
    """Report whatever the block raises, and go on after it."""
    try:
        yield
    except Exception as error:
        report(Fault.of(error, consequence))
