"""Claude Code."""

from compactor.hosts import protocol

NAME = "claude-code"


def load_reader() -> "type[protocol.Reader]":
    from compactor.hosts.claude_code.reader import Reader

    return Reader


def load_hook() -> "protocol.Hook":
    from compactor.hosts.claude_code import hook

    return hook


def load_setup() -> "protocol.Setup":
    from compactor.hosts.claude_code import setup

    return setup
