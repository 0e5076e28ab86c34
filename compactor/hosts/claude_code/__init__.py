"""Claude Code."""

from typing import TYPE_CHECKING

NAME = "claude-code"

if TYPE_CHECKING:
    from compactor.hosts.claude_code import hook, reader, setup
    from compactor.hosts.protocol import Parts

    PARTS: Parts = reader.Reader, hook, setup
