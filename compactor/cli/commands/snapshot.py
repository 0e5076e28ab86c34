import typer

from compactor.cli.inputs import current_project, open_transcript, snapshot_of
from compactor.cli.options import BudgetOption, PolicyOption, RootOption, SnapshotFormatOption, TranscriptArgument
from compactor.cli.output import emit_snapshot, tell
from compactor.system.folders import work_tree


def run(
    transcript: TranscriptArgument = None,
    policy: PolicyOption = None,
    budget: BudgetOption = None,
    root: RootOption = None,
    format: SnapshotFormatOption = "text",
) -> None:
    """Build and print a snapshot. Nothing is stored."""
    # A named transcript is checked against a work tree only if one is given.
    root = work_tree(root) or (current_project() if transcript is None else None)
    snapshot = snapshot_of(open_transcript(transcript, root), root, policy, budget)
    emit_snapshot(snapshot, format)
    for invariant in snapshot.broken:
        tell(f"compactor: invariant {invariant.id} is broken: {invariant.reason}")
    if any(invariant.severity == "error" for invariant in snapshot.broken):
        raise typer.Exit(1)
