"""Finding a project's newest session, whichever host ran it."""

from importlib import import_module
from pathlib import Path

from compactor.hosts import HOSTS
from compactor.reading.transcript import Transcript


def newest_session(root: Path, cwd: Path) -> Transcript | None:
    found = [
        path
        for package in HOSTS.values()
        for folder in {root, cwd}
        for path in import_module(f"{package}.setup").sessions(folder)
    ]
    return Transcript(max(found, key=lambda path: path.stat().st_mtime)) if found else None
