import os
from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import current_project, project_redactor, snapshot_of
from compactor.cli.options import FormatOption, RootOption
from compactor.cli.output import emit_result, tell, warn
from compactor.cli.refs import is_snapshot_file, latest_or_preview, open_ref
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot, TreeRecord
from compactor.policy.files import project_of
from compactor.system.folders import is_project, work_tree
from compactor.text.strings import counted
from compactor.transcript.transcript import Transcript
from compactor.worktree.compare import find_drift
from compactor.worktree.tree import Tree
from compactor.worktree.wording import lines

_REF_HELP = (
    "A stored id, a snapshot file, a handoff, or a transcript. Default: the latest snapshot, else the newest session."
)


def run(
    ref: Annotated[str | None, typer.Argument(metavar="REF", help=_REF_HELP)] = None,
    root: RootOption = None,
    format: FormatOption = "text",
) -> None:
    """Say where a snapshot or a handoff no longer matches its work tree. Exits 1 on drift."""
    id, record, tree = _what_to_check(ref, work_tree(root), current_project())
    drift = find_drift(record, tree, project_redactor(tree.root))
    found = [one.model_dump() for one in drift]
    text = "\n".join(lines(drift)) or f"No drift: {counted(len(record.files), 'file')} checked in {tree.root}."
    emit_result(format, {"id": id, "root": str(tree.root), "files": len(record.files), "drift": found}, text)
    if drift:
        raise typer.Exit(1)


def _what_to_check(ref: str | None, root: Path | None, project: Path) -> tuple[str, TreeRecord, Tree]:
    opened = latest_or_preview(root) if ref is None else open_ref(ref, root or project)
    if isinstance(opened, Transcript):
        opened = snapshot_of(opened, root or project)
    if not isinstance(opened, Snapshot):
        warn(opened.warnings(str(ref)))
        return opened.replay_id, opened.tree, Tree(root or project_of(Path(str(ref))) or project)
    if opened.tree is None:
        raise CompactorError(f"{ref or opened.id}: was taken without a work tree; take it with --root")
    return opened.id, opened.tree, Tree(root or _tree_it_names(opened, ref, project))


def _tree_it_names(snapshot: Snapshot, ref: str | None, project: Path) -> Path:
    """A snapshot file within a project may have been committed, so the folder that it names must not lead outside."""
    own = Path(os.path.realpath(snapshot.root))
    may_be_committed = (
        ref and is_snapshot_file(ref) and is_project(project) and Path(ref).absolute().is_relative_to(project)
    )
    if os.path.isdir(own) and (own.is_relative_to(project) or not may_be_committed):
        return own
    tell(f"Checking {project}, though the snapshot was taken in {snapshot.root}; --root chooses the work tree")
    return project
