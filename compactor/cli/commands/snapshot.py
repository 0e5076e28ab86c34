import typer

from compactor.cli.inputs import build_snapshot
from compactor.cli.options import (
    BudgetOption,
    PolicyOption,
    RootOption,
    SnapshotFormatOption,
    TranscriptArgument,
)
from compactor.cli.output import emit_snapshot, tell


def run(
    transcript: TranscriptArgument = None,
    policy: PolicyOption = None,
    budget: BudgetOption = None,
    root: RootOption = None,
    format: SnapshotFormatOption = "text",
) -> None:
    """Build and print a snapshot. Nothing is stored."""
    snapshot = build_snapshot(transcript, policy, budget, root)
    emit_snapshot(snapshot, format)
    for invariant in snapshot.broken:
        tell(f"compactor: invariant {invariant.id} is broken: {invariant.reason}")
    if any(invariant.severity == "error" for invariant in snapshot.broken):
        raise typer.Exit(1)
