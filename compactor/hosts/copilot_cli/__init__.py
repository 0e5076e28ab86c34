"""GitHub Copilot CLI."""

from compactor.hosts import protocol

NAME = "copilot-cli"


def load_reader() -> "type[protocol.Reader]":
    from compactor.hosts.copilot_cli.reader import Reader

    return Reader


def load_hook() -> "protocol.Hook":
    from compactor.hosts.copilot_cli import hook

    return hook


def load_setup() -> "protocol.Setup":
    from compactor.hosts.copilot_cli import setup

    return setup
