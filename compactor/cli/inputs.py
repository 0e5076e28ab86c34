"""From what the user typed to a transcript or a snapshot."""

import os
import re
import sys
from pathlib import Path

from compactor.cli.output import tell
from compactor.errors import CompactorError
from compactor.flow import Occasion, take_snapshot
from compactor.model import Snapshot
from compactor.places import project_root
from compactor.policy.load import find_policy
from compactor.reading.transcript import Transcript

_SNAPSHOT_FILE = re.compile(rb'(?m)^format = \d|\A\W*"format": ?\d')


def current_project() -> Path:
    return project_root(Path.cwd())


def work_tree(root: Path | None) -> Path | None:
    if root and not root.is_dir():
        raise CompactorError(f"{root}: not a folder")
    return root and root.resolve()


def open_transcript(argument: str | None, root: Path | None = None) -> Transcript:
    """With no argument, the project's newest session."""
    if argument == "-":
        return Transcript(sys.stdin.buffer.read(), "stdin")
    if argument is not None:
        return Transcript(Path(argument))
    from compactor.hosts.sessions import newest_session

    project = root or current_project()
    transcript = newest_session(project, root or Path.cwd())
    if transcript is None:
        raise CompactorError(f"{project}: no agent session found for this project; name a transcript")
    tell(f"Reading {transcript.name}")
    return transcript


def build_snapshot(
    argument: str | None, policy: str | None = None, budget: str | None = None, root: Path | None = None
) -> Snapshot:
    """A named transcript is checked against a work tree only if one is given."""
    root = work_tree(root) or (current_project() if argument is None else None)
    chosen = find_policy(policy, root or current_project()).with_budget(budget)
    transcript = open_transcript(argument, root if argument is not None or root != current_project() else None)
    snapshot, _ = take_snapshot(transcript, chosen, Occasion(root))
    for warning in snapshot.warnings:
        tell(f"compactor: warning: {warning}")
    path = str(transcript.source.absolute()) if isinstance(transcript.source, Path) else ""
    return snapshot.model_copy(update={"transcript": path})


def resolve(ref: str | None, policy: str | None = None, budget: str | None = None) -> Snapshot:
    """A stored id or its prefix, a snapshot file, or a transcript; with none, the latest stored."""
    if ref is None or not (ref == "-" or os.path.exists(ref)):
        return stored_snapshot(ref)
    if is_snapshot_file(ref):
        from compactor.store.toml_format import read_snapshot

        return read_snapshot(Path(ref))
    return build_snapshot(ref, policy, budget)


def is_snapshot_file(ref: str) -> bool:
    if not os.path.isfile(ref):
        return False
    with open(ref, "rb") as file:
        return bool(_SNAPSHOT_FILE.search(file.read(200).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")))


def stored_snapshot(prefix: str | None) -> Snapshot:
    from compactor.store import open_store

    project = current_project()
    found = open_store().find(str(project), prefix or "")
    if prefix is None:
        latest = next((snapshot for snapshot in found if not snapshot.run_id), None)
        if latest is None:
            raise CompactorError(f"{project}: no stored snapshot yet; `compactor snapshot` previews one")
        tell(f"Snapshot {latest.id} of {latest.host} session {latest.session_id}")
        return latest
    ids = sorted({snapshot.id for snapshot in found})
    if not ids:
        raise CompactorError(f"{prefix}: no such file, and no stored snapshot of this project has that id")
    if len(ids) > 1:
        raise CompactorError(f"{prefix}: matches several snapshots: {', '.join(ids)}")
    return found[0]
