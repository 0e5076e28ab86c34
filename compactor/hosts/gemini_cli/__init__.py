"""Gemini CLI."""

from compactor.hosts import protocol

NAME = "gemini-cli"
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"  # the model's turn after a summary


def load_reader() -> "type[protocol.Reader]":
    from compactor.hosts.gemini_cli.reader import Reader

    return Reader


def load_hook() -> "protocol.Hook":
    from compactor.hosts.gemini_cli import hook

    return hook


def load_setup() -> "protocol.Setup":
    from compactor.hosts.gemini_cli import setup

    return setup
