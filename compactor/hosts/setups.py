"""The hosts' setups: by the names that the user typed, or all of them at once."""

from pathlib import Path

from compactor.core.errors import CompactorError, nearest
from compactor.hosts import HOSTS, READERS, load_module
from compactor.install.protocol import SavedSession, Setup
from compactor.system.launcher import find_program
from compactor.transcript.transcript import Transcript


def setup_of(host: str) -> Setup:
    if host not in HOSTS:
        raise CompactorError(f"unknown host {host!r}; {nearest(host, list(HOSTS))}")
    setup: Setup = load_module(host, "setup")
    return setup


def named_setups(hosts: list[str] | None) -> dict[str, Setup]:
    """With no name, every host's."""
    return {host: setup_of(host) for host in hosts or HOSTS}


def setups_on_this_machine() -> dict[str, Setup]:
    found = {host: setup for host, setup in named_setups(None).items() if _is_present(setup)}
    if not found:
        raise CompactorError(f"no agent found on this machine; name one of: {', '.join(HOSTS)}")
    return found


def saved_sessions(root: Path, cwd: Path) -> list[SavedSession]:
    """The project's, whichever host ran them, oldest first."""
    found = (session for host in HOSTS for folder in {root, cwd} for session in setup_of(host).sessions(folder))
    return sorted({session.name: session for session in found}.values(), key=lambda session: session.modified)


def newest_session(root: Path, cwd: Path) -> Transcript | None:
    sessions = saved_sessions(root, cwd)
    return Transcript(sessions[-1].load(), READERS, sessions[-1].name) if sessions else None


def _is_present(setup: Setup) -> bool:
    return bool(find_program(setup.PROGRAM.name)) or setup.config_folder().is_dir()
