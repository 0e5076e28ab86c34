"""Gemini CLI."""

from typing import TYPE_CHECKING

NAME = "gemini-cli"
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"  # the model's turn after a summary

if TYPE_CHECKING:
    from compactor.hosts.gemini_cli import hook, reader, setup
    from compactor.hosts.protocol import Parts

    PARTS: Parts = reader.Reader, hook, setup
