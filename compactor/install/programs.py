"""Whether a host is on this machine, and in which version."""

import re
import shutil
import subprocess

from compactor.core.errors import CompactorError
from compactor.hosts import HOSTS
from compactor.install.protocol import Program, Setup, setup_of

_PATIENCE = 30  # seconds; some hosts unpack themselves on their first run


def choose_hosts(named: list[str] | None) -> list[str]:
    """Those that are named, all of which must be known; with none, those on this machine."""
    setups = {host: setup_of(host) for host in named or HOSTS}
    chosen = [host for host, setup in setups.items() if named or _is_present(setup)]
    if not chosen:
        raise CompactorError(f"no agent found on this machine; name one of: {', '.join(HOSTS)}")
    return chosen


def _is_present(setup: Setup) -> bool:
    return bool(shutil.which(setup.PROGRAM.name)) or setup.config_folder().is_dir()


def version_of(program: Program) -> str | None:
    """None if it is not on the PATH, as with an editor's own copy, or does not say."""
    if not (path := shutil.which(program.name)):
        return None
    try:
        run = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"\b\d+\.\d+\.\d+", run.stdout or run.stderr) if run.returncode == 0 else None
    return found[0].decode() if found else None


def too_old(program: Program, version: str | None) -> str:
    """Why this version cannot be used, if it cannot."""
    if version is None or _numbers(version) >= _numbers(program.oldest):
        return ""
    return f"{program.name} {version} is too old: {program.flaw_of_older}; upgrade to {program.oldest} or later"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]
