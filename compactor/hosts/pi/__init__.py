"""pi."""

from compactor.hosts import protocol

NAME = "pi"


def load_reader() -> "type[protocol.Reader]":
    from compactor.hosts.pi.reader import Reader

    return Reader


def load_hook() -> "protocol.Hook":
    from compactor.hosts.pi import hook

    return hook


def load_setup() -> "protocol.Setup":
    from compactor.hosts.pi import setup

    return setup
