"""What `compactor hook` needs from a host. Each host's `hook` module satisfies `Hook`."""

from typing import Protocol

from compactor.hook.invocation import Invocation


class Hook(Protocol):
    """A reply is printed for the host: a string as it is, None not at all, and anything else as JSON."""

    def respond(self, invocation: Invocation) -> object:
        """The reply to one of the host's events."""

    def report_fault(self, invocation: Invocation, message: str) -> object:
        """The reply that shows the user a fault, without disturbing the host."""
