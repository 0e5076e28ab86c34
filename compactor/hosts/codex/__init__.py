"""Codex CLI."""

from typing import TYPE_CHECKING

NAME = "codex"

if TYPE_CHECKING:
    from compactor.hosts.codex import hook, reader, setup
    from compactor.hosts.protocol import Parts

    PARTS: Parts = reader.Reader, hook, setup
