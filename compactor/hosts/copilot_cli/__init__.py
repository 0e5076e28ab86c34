"""GitHub Copilot CLI."""

from typing import TYPE_CHECKING

NAME = "copilot-cli"

if TYPE_CHECKING:
    from compactor.hosts.copilot_cli import hook, reader, setup
    from compactor.hosts.protocol import Parts

    PARTS: Parts = reader.Reader, hook, setup
