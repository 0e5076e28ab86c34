"""Qwen Code. It began as a fork of Gemini CLI, and shares some formats with it."""

from typing import TYPE_CHECKING

NAME = "qwen-code"

if TYPE_CHECKING:
    from compactor.hosts.protocol import Parts
    from compactor.hosts.qwen_code import hook, reader, setup

    PARTS: Parts = reader.Reader, hook, setup
