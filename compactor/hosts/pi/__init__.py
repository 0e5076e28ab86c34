"""pi."""

from typing import TYPE_CHECKING

NAME = "pi"

if TYPE_CHECKING:
    from compactor.hosts.pi import hook, reader, setup
    from compactor.hosts.protocol import Parts

    PARTS: Parts = reader.Reader, hook, setup
