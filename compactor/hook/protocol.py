"""What `compactor hook` needs from a host. Each host's `hook` module satisfies `Hook`."""

from typing import Protocol

from compactor.hook.call import Call


class Hook(Protocol):
    """A reply is printed for the host: a string as it is, None not at all, and anything else as JSON."""

    def respond(self, call: Call) -> object:
        """The reply to one of the host's events."""

    def complain(self, call: Call, message: str) -> object:
        """The reply that shows the user a fault, without disturbing the host."""
