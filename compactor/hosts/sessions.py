"""Finding a project's newest session, whichever host ran it."""

from pathlib import Path

from compactor.hosts import HOSTS, READERS
from compactor.transcript.transcript import Transcript


def newest_session(root: Path, cwd: Path) -> Transcript | None:
    setups = [host.load_setup() for host in HOSTS.values()]
    found = (session for setup in setups for folder in {root, cwd} for session in setup.sessions(folder))
    newest = max(found, key=lambda session: session.modified, default=None)
    return Transcript(newest.load(), READERS, newest.name) if newest else None
