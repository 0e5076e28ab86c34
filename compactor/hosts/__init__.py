"""The registry of hosts. To add one, write a package that satisfies `Host` and list it here.

A host's modules are imported only when they are asked for, because some hooks run on every request.
"""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from compactor.hosts import claude_code, codex, copilot_cli, gemini_cli, opencode, pi, qwen_code

if TYPE_CHECKING:
    from compactor.hosts.protocol import Host

_ALL: "list[Host]" = [claude_code, codex, gemini_cli, opencode, pi, copilot_cli, qwen_code]
HOSTS = {host.NAME: host for host in _ALL}


def load_module(host: str, name: str) -> Any:
    return import_module(f"{HOSTS[host].__name__}.{name}")


def _load_reader(host: str) -> Any:
    return load_module(host, "reader").Reader


# A transcript is offered to the readers in this order. Claude Code's would take Qwen Code's records for its own.
READERS = {host: partial(_load_reader, host) for host in (qwen_code.NAME, *HOSTS)}
HOOKS = {host: partial(load_module, host, "hook") for host in HOSTS}
