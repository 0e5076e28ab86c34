"""From what the user typed to a project, a transcript or a snapshot."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from compactor.cli.output import tell
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.core.snapshot import JudgeAnswer, Snapshot
from compactor.hosts import READERS
from compactor.judge.asking import Judge
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import find_policy
from compactor.policy.patterns import redactor_for
from compactor.system.files import open_text, read_text
from compactor.system.folders import is_project, project_root, work_tree
from compactor.text.redact import Redactor
from compactor.transcript.records import read_whole
from compactor.transcript.transcript import Transcript

if TYPE_CHECKING:
    from compactor.project.handoff_file import AnyHandoff

_HANDOFF_FILE = re.compile(r"(?m)^\s*replay_id\s*=")
_SNAPSHOT_FILE = re.compile(r'(?m)^format ?= ?\d|\A\W*"format": ?\d')
_LONGEST_OPENING = 4000  # a handoff is committed, so a comment such as a licence may stand above it
_RECENT = 20  # stored snapshots that a look-up opens, at most


def current_project() -> Path:
    """Where no `.git` or `.compactor` marks it, the nearest folder upwards in which a session has stored a snapshot."""
    try:
        root = project_root(Path.cwd())
    except FileNotFoundError as error:
        raise CompactorError("the working directory has been deleted") from error
    if is_project(root):
        return root
    within_home = (folder for folder in (root, *root.parents) if not Path.home().resolve().is_relative_to(folder))
    return next((folder for folder in within_home if stored_snapshots(folder, limit=1)), root)


def project_redactor(root: Path) -> Redactor:
    return redactor_for(find_policy(None, root))


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        tell(f"compactor: warning: {warning}")


def newest_transcript(root: Path) -> Transcript | None:
    from compactor.hosts.setups import newest_session

    cwd = Path.cwd()
    transcript = newest_session(root, cwd if cwd.is_relative_to(root) else root)
    if transcript:
        tell(f"Reading {transcript.name}")
    return transcript


def open_transcript(argument: str | None, root: Path | None = None) -> Transcript:
    """With no argument, the project's newest session."""
    if argument == "-":
        return Transcript(read_whole(sys.stdin.buffer, "stdin"), READERS, "stdin")
    if argument is not None:
        return Transcript(Path(argument), READERS)
    root = root or current_project()
    if transcript := newest_transcript(root):
        return transcript
    raise CompactorError(f"{root}: no agent session found for this project; name a transcript")


def snapshot_of(
    transcript: Transcript,
    root: Path | None,
    policy: str | None = None,
    budget: str | None = None,
    judge: Judge | None = None,
    answers: list[JudgeAnswer] | None = None,
) -> Snapshot:
    """What the hook would build now: with its judge's answers, and drift since the session's last stored snapshot."""
    chosen = find_policy(policy, root or project_root(Path.cwd())).with_budget(budget)
    earlier = root and isinstance(transcript.source, Path) and stored_of(transcript.source, root)
    if earlier and answers is None:
        from compactor.hook.answers import load_answers
        from compactor.store.protocol import SessionKey

        answers = load_answers(SessionKey.of(earlier)).answers
    destination = Destination(root, earlier=earlier.tree if earlier else None, answers=answers, judge=judge)
    with showing_progress(transcript):
        snapshot, _ = take_snapshot(transcript, chosen, destination)
    warn(snapshot.warnings)
    return snapshot


def resolve(
    ref: str | None, policy: str | None = None, budget: str | None = None, root: Path | None = None
) -> Snapshot:
    """A stored id or its prefix, a snapshot file, or a transcript; with none, the latest stored."""
    opened = open_ref(ref, root)
    if isinstance(opened, Transcript):
        return snapshot_of(opened, work_tree(root), policy, budget)
    if not isinstance(opened, Snapshot):
        raise CompactorError(f"{ref}: is a handoff, which only `resume`, `verify` and `diff` read")
    return opened


def open_ref(ref: str | None, root: Path | None = None) -> "Snapshot | Transcript | AnyHandoff":
    if ref is None or not _is_file_or_pipe(ref):
        return stored_snapshot(ref, root)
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


def latest_or_preview(root: Path | None = None) -> Snapshot:
    """The latest stored snapshot. Before there is one, what the newest session would give."""
    project = current_project()
    if any(_newest(folder, lambda snapshot: not snapshot.run_id) for folder in {root or project, project}):
        return stored_snapshot(None, root)
    return snapshot_of(open_transcript(None, project), project)


def _is_file_or_pipe(ref: str) -> bool:
    return ref == "-" or (os.path.exists(ref) and not os.path.isdir(ref))


def is_transcript(ref: str | None) -> bool:
    return ref is not None and _is_file_or_pipe(ref) and not is_snapshot_file(ref)


def is_snapshot_file(ref: str) -> bool:
    return os.path.isfile(ref) and _starts_a_snapshot(Path(ref), ref)


def _starts_a_snapshot(source: Path | bytes, name: str) -> bool:
    with open_text(source, name, errors="replace") as stream:
        start = stream.read(_LONGEST_OPENING)
    return bool(_SNAPSHOT_FILE.search(start[:200]) or _HANDOFF_FILE.search(start))


def stored_snapshots(project: Path, prefix: str = "", limit: int = _RECENT) -> list[Snapshot]:
    from compactor.store import chosen_scope, open_store

    return open_store().find(chosen_scope(project), prefix, limit)


def stored_of(transcript: Path, project: Path) -> Snapshot | None:
    return _newest(project, lambda snapshot: snapshot.transcript == str(transcript.absolute()), _RECENT)


def stored_snapshot(prefix: str | None, root: Path | None = None) -> Snapshot:
    """Of the work tree `root` if that has one, else of this project: `root` may be a fresh clone to compare with."""
    project = root if root and stored_snapshots(root, (prefix or "").lower(), limit=1) else current_project()
    if prefix is not None:
        return _by_id(prefix, project)
    latest = _newest(project, lambda snapshot: not snapshot.run_id)
    if latest is None:
        raise CompactorError(f"{project}: no stored snapshot yet; `compactor snapshot` previews one")
    tell(f"Snapshot {latest.id} of {latest.host} session {latest.session_id}")
    return latest


def _newest(project: Path, is_wanted: Callable[[Snapshot], bool], most: int = sys.maxsize) -> Snapshot | None:
    """It is nearly always the very newest, so older ones are opened only as they are needed."""
    limit = 1
    while True:
        found = stored_snapshots(project, limit=limit)
        wanted = next(filter(is_wanted, found), None)
        if wanted or len(found) < limit or limit >= most:
            return wanted
        limit = min(limit * 8, most)


def stored_with_id(prefix: str, project: Path) -> list[Snapshot]:
    """An agent's shell may be in a repository nested within its project, so enclosing projects are asked too."""
    scopes = (project, *project.parents) if re.fullmatch(r"[0-9a-fA-F]+", prefix) else ()
    return next(filter(None, (stored_snapshots(scope, prefix.lower()) for scope in scopes)), [])


def _by_id(prefix: str, project: Path) -> Snapshot:
    found = stored_with_id(prefix, project)
    if len(ids := sorted({snapshot.id for snapshot in found})) > 1:
        raise CompactorError(f"{prefix}: matches several snapshots: {', '.join(ids)}")
    if found:
        return found[0]
    raise CompactorError(f"{prefix or repr(prefix)}: no such file, and no stored snapshot of this project has that id")
