"""What a REF names: a stored snapshot's id or its prefix, a snapshot file, a handoff, or a transcript.

Where a function takes a `root`, that work tree's stored snapshots come before this project's. It may have none, since
it may be a fresh clone to compare with.
"""

import os
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.cli.inputs import current_project, open_transcript, snapshot_of
from compactor.cli.output import tell
from compactor.cli.stored import newest_first, stored_with_id
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.hosts import READERS
from compactor.store import chosen_scope
from compactor.system.files import open_text, read_text
from compactor.transcript.records import read_whole
from compactor.transcript.transcript import Transcript

if TYPE_CHECKING:
    from compactor.project.handoff_file import AnyHandoff

_HANDOFF_FILE = re.compile(r"(?m)^\s*replay_id\s*=")
_SNAPSHOT_FILE = re.compile(r'(?m)^format ?= ?\d|\A\W*"format": ?\d')
_LONGEST_OPENING = 4000  # a handoff is committed, so a comment such as a licence may stand above it


def open_snapshot(ref: str | None, root: Path | None = None) -> Snapshot:
    """With no `ref`, the latest stored."""
    opened = _latest_stored(root) if ref is None else open_ref(ref, root)
    if opened is None:
        raise CompactorError(f"{current_project()}: no stored snapshot yet; `compactor snapshot` previews one")
    if isinstance(opened, Transcript):
        return snapshot_of(opened, root)
    if not isinstance(opened, Snapshot):
        raise CompactorError(f"{ref}: is a handoff, which only `resume`, `verify` and `diff` read")
    return opened


def latest_or_preview(root: Path | None = None) -> Snapshot:
    """The latest stored snapshot. Before there is one, what the newest session would give."""
    return _latest_stored(root) or snapshot_of(open_transcript(None), current_project())


def open_ref(ref: str, root: Path | None = None) -> "Snapshot | Transcript | AnyHandoff":
    if not _is_file_or_pipe(ref):
        return _by_id(ref, root)
    name = "stdin" if ref == "-" else str(Path(ref))
    source: Path | bytes = Path(ref)
    if ref == "-" or not os.path.isfile(ref):  # a pipe can be read only once
        with nullcontext(sys.stdin.buffer) if ref == "-" else open(ref, "rb") as pipe:
            source = read_whole(pipe, name)
    if not _starts_a_snapshot(source, name):
        return Transcript(source, READERS, name)
    text = read_text(source, name)
    if _HANDOFF_FILE.search(text):
        from compactor.project.handoff_file import parse_handoff

        return parse_handoff(text, Path(name))
    from compactor.store.toml_format import parse_snapshot

    return parse_snapshot(text, name)


def is_transcript(ref: str) -> bool:
    return _is_file_or_pipe(ref) and not is_snapshot_file(ref)


def is_snapshot_file(ref: str) -> bool:
    return os.path.isfile(ref) and _starts_a_snapshot(Path(ref), ref)


def _is_file_or_pipe(ref: str) -> bool:
    return ref == "-" or (os.path.exists(ref) and not os.path.isdir(ref))


def _starts_a_snapshot(source: Path | bytes, name: str) -> bool:
    with open_text(source, name, errors="replace") as stream:
        start = stream.read(_LONGEST_OPENING)
    return bool(_SNAPSHOT_FILE.search(start[:200]) or _HANDOFF_FILE.search(start))


def _latest_stored(root: Path | None) -> Snapshot | None:
    for project in filter(None, [root, current_project()]):
        for snapshot in newest_first(chosen_scope(project)):
            if not snapshot.run_id:  # else it is a subagent's
                tell(f"Snapshot {snapshot.id} of {snapshot.host} session {snapshot.session_id}")
                return snapshot
    return None


def _by_id(prefix: str, root: Path | None) -> Snapshot:
    found = (root and stored_with_id(prefix, root)) or stored_with_id(prefix, current_project())
    if len(ids := sorted({snapshot.id for snapshot in found})) > 1:
        raise CompactorError(f"{prefix}: matches several snapshots: {', '.join(ids)}")
    if found:
        return found[0]
    raise CompactorError(f"{prefix or repr(prefix)}: no such file, and no stored snapshot of this project has that id")
