"""OpenCode."""

from compactor.hosts import protocol

NAME = "opencode"


def load_reader() -> "type[protocol.Reader]":
    from compactor.hosts.opencode.reader import Reader

    return Reader


def load_hook() -> "protocol.Hook":
    from compactor.hosts.opencode import hook

    return hook


def load_setup() -> "protocol.Setup":
    from compactor.hosts.opencode import setup

    return setup
