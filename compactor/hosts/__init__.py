"""The registry of hosts. To add one, write a package that satisfies `Host` and list it here."""

from compactor.hosts import claude_code, codex, copilot_cli, gemini_cli, opencode, pi
from compactor.hosts.protocol import Host

# A transcript is offered to the readers in this order.
_ALL: list[Host] = [claude_code, codex, gemini_cli, opencode, pi, copilot_cli]

HOSTS = {host.NAME: host for host in _ALL}
READERS = {host.NAME: host.load_reader for host in _ALL}
HOOKS = {host.NAME: host.load_hook for host in _ALL}
