"""What compactor needs from a host. Each host's package satisfies `Host`."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from compactor.hook.protocol import Hook
    from compactor.install.protocol import Setup
    from compactor.transcript.protocol import Reader

__all__ = ["Hook", "Host", "Reader", "Setup"]


class Host(Protocol):
    """Each part is imported when it is asked for, because some hooks run on every request and must start fast."""

    NAME: str  # as users type it

    def load_reader(self) -> "type[Reader]":
        """Turns the host's transcript into events."""

    def load_hook(self) -> "Hook":
        """Answers the host when it compacts."""

    def load_setup(self) -> "Setup":
        """Knows where the host keeps its settings and sessions."""
