import os
from pathlib import Path

import typer

from compactor.cli.inputs import current_project, is_snapshot_file, project_redactor, resolve
from compactor.cli.options import FormatOption, RefArgument, RootOption
from compactor.cli.output import emit_result, tell
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.system.folders import is_project, work_tree
from compactor.text.strings import counted
from compactor.worktree.compare import find_drift
from compactor.worktree.tree import Tree
from compactor.worktree.wording import lines


def run(ref: RefArgument = None, root: RootOption = None, format: FormatOption = "text") -> None:
    """Say where a snapshot no longer matches its work tree. Exits 1 on drift."""
    root, project = work_tree(root), current_project()
    snapshot = resolve(ref, root=root or project)
    record = snapshot.tree
    if record is None:
        raise CompactorError(f"{ref or snapshot.id}: was taken without a work tree; take it with --root")
    tree = Tree(root or _own_tree(snapshot, ref, project))
    drift = find_drift(record, tree, project_redactor(tree.root))
    found = [one.model_dump() for one in drift]
    text = "\n".join(lines(drift)) or f"No drift: {counted(len(record.files), 'file')} checked in {tree.root}."
    emit_result(format, {"id": snapshot.id, "root": str(tree.root), "files": len(record.files), "drift": found}, text)
    if drift:
        raise typer.Exit(1)


def _own_tree(snapshot: Snapshot, ref: str | None, project: Path) -> Path:
    """A snapshot file within a project may have been committed, so the folder that it names must not lead outside."""
    own = Path(os.path.realpath(snapshot.root))
    is_shared = ref and is_snapshot_file(ref) and is_project(project) and Path(ref).absolute().is_relative_to(project)
    if os.path.isdir(own) and (own.is_relative_to(project) or not is_shared):
        return own
    tell(f"Checking {project}, though the snapshot was taken in {snapshot.root}; --root chooses the work tree")
    return project
