"""Finding a project's newest session, whichever host ran it."""

from pathlib import Path

from compactor.hosts import HOSTS
from compactor.install.protocol import setup_of
from compactor.transcript.transcript import Transcript


def newest_session(root: Path, cwd: Path) -> Transcript | None:
    found = (session for host in HOSTS for folder in {root, cwd} for session in setup_of(host).sessions(folder))
    newest = max(found, key=lambda session: session.modified, default=None)
    return Transcript(newest.load(), newest.name) if newest else None
