"""OpenCode."""

from typing import TYPE_CHECKING

NAME = "opencode"

if TYPE_CHECKING:
    from compactor.hosts.opencode import hook, reader, setup
    from compactor.hosts.protocol import Parts

    PARTS: Parts = reader.Reader, hook, setup
