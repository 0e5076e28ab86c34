"""Which version of a host is on this machine."""

import re
import subprocess

from compactor.install.protocol import Program
from compactor.system.launcher import find_program
from compactor.transcript.fields import version_numbers

_TIMEOUT = 30  # seconds; some hosts unpack themselves on their first run


def version_of(program: Program) -> str | None:
    """None if it is not on the PATH, as with an editor's own copy, or does not say."""
    if not (path := find_program(program.name)):
        return None
    try:
        run = subprocess.run([path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"\b\d+\.\d+\.\d+", run.stdout or run.stderr) if run.returncode == 0 else None
    return found[0].decode() if found else None


def too_old(program: Program, version: str | None) -> str:
    """Why this version cannot be used, if it cannot."""
    if version is None or version_numbers(version) >= version_numbers(program.oldest):
        return ""
    return f"{program.name} {version} is too old: {program.why_not_older}; upgrade to {program.oldest} or later"
