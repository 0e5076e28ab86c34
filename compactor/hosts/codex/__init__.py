"""Codex CLI."""

from compactor.hosts import protocol

NAME = "codex"


def load_reader() -> "type[protocol.Reader]":
    from compactor.hosts.codex.reader import Reader

    return Reader


def load_hook() -> "protocol.Hook":
    from compactor.hosts.codex import hook

    return hook


def load_setup() -> "protocol.Setup":
    from compactor.hosts.codex import setup

    return setup
