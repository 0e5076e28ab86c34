from pathlib import Path
from typing import Annotated

import typer

from compactor.cli.inputs import chosen_policy, current_project, open_transcript, snapshot_of
from compactor.cli.options import BudgetOption, PolicyOption, RootOption, SnapshotFormatOption, TranscriptArgument
from compactor.cli.output import emit_snapshot, tell, warn
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.judge.asking import Judge
from compactor.system.folders import work_tree
from compactor.transcript.transcript import Transcript


def run(
    transcript: TranscriptArgument = None,
    policy: PolicyOption = None,
    budget: BudgetOption = None,
    root: RootOption = None,
    at: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="As at the transcript's Nth compaction, with no work tree.")
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="Send your redacted messages to this command, to learn which of them last. "
            "`host` is the host's own model.",
        ),
    ] = None,
    answers: Annotated[
        str | None, typer.Option(metavar="REF", help="Use the judge's answers that this snapshot recorded.")
    ] = None,
    format: SnapshotFormatOption = "text",
) -> None:
    """Build and print a snapshot. Nothing is stored."""
    if at and (root or judge or answers):
        raise CompactorError("snapshot: --at reads the transcript alone, so it takes no --root, --judge or --answers")
    snapshot = (
        _past(transcript, at, policy, budget) if at else _present(transcript, policy, budget, root, judge, answers)
    )
    emit_snapshot(snapshot, format)
    for invariant in snapshot.broken_invariants:
        tell(f"compactor: invariant {invariant.id} is broken: {invariant.reason}")
    if any(invariant.severity == "error" for invariant in snapshot.broken_invariants):
        raise typer.Exit(1)


def _present(
    transcript: str | None,
    policy: str | None,
    budget: str | None,
    root: Path | None,
    judge: str | None,
    answers: str | None,
) -> Snapshot:
    # A named transcript is checked against a work tree only if one is given.
    root = work_tree(root) or (current_project() if transcript is None else None)
    opened, recorded = open_transcript(transcript, root), None
    if answers is not None:
        from compactor.cli.refs import open_snapshot

        recorded = open_snapshot(answers)
    asked = None if judge is None else _judge(judge, opened)
    snapshot = snapshot_of(opened, root, policy, budget, asked, recorded.judge_answers if recorded else None)
    if recorded and recorded.classifier != snapshot.classifier:
        warn([f"{answers}: was made with another classifier, so its text may differ"])
    return snapshot


def _past(transcript: str | None, number: int, policy: str | None, budget: str | None) -> Snapshot:
    from compactor.reports.compactions import snapshot_at

    chosen, opened = chosen_policy(policy, budget), open_transcript(transcript)
    with showing_progress(opened):
        snapshot = snapshot_at(opened, chosen, number)
    warn(snapshot.warnings)
    return snapshot


def _judge(choice: str, transcript: Transcript) -> Judge | None:
    from compactor.hosts.setups import setup_of
    from compactor.install.judge import HOST, OFF, host_judge
    from compactor.judge.running import CommandJudge

    def ask_host(prompt: str) -> str:
        """Which host it is shows only once the transcript has been read."""
        return host_judge(transcript.format, setup_of(transcript.format).PROGRAM)(prompt)

    if choice == OFF:
        return None
    return ask_host if choice == HOST else CommandJudge(choice, in_empty_folder=False)
