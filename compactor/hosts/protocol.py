"""What compactor needs from a host. Each host's package satisfies `Host`."""

from typing import Protocol

from compactor.hook.protocol import Hook
from compactor.install.protocol import Setup
from compactor.transcript.protocol import Reader

Parts = tuple[type[Reader], Hook, Setup]


class Host(Protocol):
    __name__: str
    NAME: str  # as users type it
    PARTS: Parts  # its modules `reader`, `hook` and `setup`, named under TYPE_CHECKING so that mypy checks them
