"""From the names that the user typed to the hosts' setups."""

import shutil

from compactor.core.errors import CompactorError, nearest
from compactor.hosts import HOSTS
from compactor.install.protocol import Setup


def setup_of(host: str) -> Setup:
    if host not in HOSTS:
        raise CompactorError(f"unknown host {host!r}; {nearest(host, list(HOSTS))}")
    return HOSTS[host].load_setup()


def named_setups(hosts: list[str] | None) -> dict[str, Setup]:
    """With no name, every host's."""
    return {host: setup_of(host) for host in hosts or HOSTS}


def setups_on_this_machine() -> dict[str, Setup]:
    found = {host: setup for host, setup in named_setups(None).items() if _is_present(setup)}
    if not found:
        raise CompactorError(f"no agent found on this machine; name one of: {', '.join(HOSTS)}")
    return found


def _is_present(setup: Setup) -> bool:
    return bool(shutil.which(setup.PROGRAM.name)) or setup.config_folder().is_dir()
