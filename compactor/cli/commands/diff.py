from itertools import pairwise
from typing import Annotated, Literal

import typer

from compactor.cli.inputs import (
    chosen_policy,
    current_project,
    newest_transcript,
    open_transcript,
    project_redactor,
    snapshot_of,
)
from compactor.cli.output import emit, emit_coloured, emit_json, tell, warn
from compactor.cli.progress import showing_progress
from compactor.cli.refs import is_transcript, open_ref
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.policy.models import Policy
from compactor.project.handoff_file import AnyHandoff
from compactor.reports.compactions import SessionSoFar, at_each_compaction
from compactor.reports.diff import Diff, compare
from compactor.reports.diff_text import diff_lines, diff_markdown, policy_lines, policy_markdown
from compactor.reports.handoff_diff import as_handed_over
from compactor.reports.policy_diff import PolicyDiff, compare_on, compare_on_tests, compare_policies
from compactor.text.strings import counted
from compactor.transcript.transcript import Transcript

_Format = Literal["text", "json", "markdown"]
_COLOURS = {"+": "green", "-": "red", "!": "yellow", "=": "cyan"}
_USAGE = "diff: expected two snapshots, handoffs or transcripts; one transcript; or --policy or --budget twice"


def run(
    refs: Annotated[
        list[str] | None,
        typer.Argument(metavar="REF", help="Two snapshots, handoffs or transcripts, or the transcripts to compare on."),
    ] = None,
    policy: Annotated[list[str] | None, typer.Option(metavar="P", help="Twice: the old policy, then the new.")] = None,
    budget: Annotated[list[str] | None, typer.Option(metavar="B", help="Twice: the old budget, then the new.")] = None,
    format: Annotated[_Format, typer.Option(help="Markdown suits a pull request.")] = "text",
    exit_zero: Annotated[bool, typer.Option("--exit-zero", help="Exit 0 even if they differ.")] = False,
) -> None:
    """Compare two snapshots fact by fact, or show what a change of policy or budget does.

    With one transcript, it compares each compaction with the one before. With two policies, it also lists the changed
    settings, and runs the old policy's tests under the new.
    """
    refs, policies, budgets = refs or [], policy or [], budget or []
    for option, values in (("--policy", policies), ("--budget", budgets)):
        if len(values) > 2:
            raise CompactorError(f"diff: {option} can be given at most twice")
    if 2 in (len(policies), len(budgets)):
        review, diffs = _compare_settings(refs, policies, budgets)
    else:
        review, diffs = None, _compare_refs(refs, _old_and_new(policies)[0], _old_and_new(budgets)[0])
    differs = any(diff.differs for diff in diffs) or bool(review and review.differs)
    if format == "json":
        of_policies = {"weakens": review.weakens, **review.model_dump(mode="json")} if review else {}
        emit_json({"format": 1, "differs": differs, **of_policies, "diffs": [d.model_dump(mode="json") for d in diffs]})
    elif format == "markdown":
        emit(f"{policy_markdown(review)}\n\n{diff_markdown(diffs)}" if review else diff_markdown(diffs))
    elif lines := [*(policy_lines(review) if review else ()), *diff_lines(diffs)]:
        emit_coloured((line, _COLOURS.get(line[:1])) for line in lines)
    if differs and not exit_zero:
        raise typer.Exit(1)


def _compare_settings(refs: list[str], policies: list[str], budgets: list[str]) -> tuple[PolicyDiff | None, list[Diff]]:
    old, new = map(chosen_policy, _old_and_new(policies))
    review = compare_policies(old, new) if len(policies) == 2 else None
    old, new = map(Policy.with_budget, (old, new), _old_and_new(budgets))
    if refs:
        return review, [_on_transcript(open_transcript(ref), old, new) for ref in refs]
    if not review and (session := newest_transcript(current_project())):
        return None, [_on_transcript(session, old, new)]
    diffs = compare_on_tests(old, new, use_their_budgets=not budgets)
    if not diffs:
        problem = f"{new.name}: has no [[test]] to compare on; add one, or name a transcript"
        if not (review and review.differs):
            raise CompactorError(problem)
        warn([problem])
    return review, diffs


def _on_transcript(transcript: Transcript, old: Policy, new: Policy) -> Diff:
    with showing_progress(transcript):
        return compare_on(transcript, transcript.name, old, new)


def _compare_refs(refs: list[str], policy: str | None, budget: str | None) -> list[Diff]:
    if len(refs) == 2:
        if (policy or budget) and not any(map(is_transcript, refs)):
            raise CompactorError(
                "diff: --policy and --budget need a transcript, as a file; a snapshot is already packed"
            )
        first, second = _comparable(refs, policy, budget)
        return [compare(first, second, " → ".join(refs))]
    if len(refs) == 1 and is_transcript(refs[0]):
        return _compare_compactions(open_transcript(refs[0]), policy, budget)
    if not refs and (session := newest_transcript(current_project())):
        return _compare_compactions(session, policy, budget)
    raise CompactorError(_USAGE)


def _comparable(refs: list[str], policy: str | None, budget: str | None) -> list[Snapshot]:
    opened = [open_ref(ref) for ref in refs]
    has_handoff = any(isinstance(side, AnyHandoff) for side in opened)
    root = current_project() if has_handoff else None  # as `handoff` reads a transcript
    sides = [snapshot_of(side, root, policy, budget) if isinstance(side, Transcript) else side for side in opened]
    if root:
        return [as_handed_over(side, root, project_redactor(root)) for side in sides]
    return [side for side in sides if isinstance(side, Snapshot)]


def _compare_compactions(transcript: Transcript, policy: str | None, budget: str | None) -> list[Diff]:
    chosen = chosen_policy(policy, budget)
    with showing_progress(transcript):
        snapshots = at_each_compaction(transcript, chosen, SessionSoFar.snapshot)
    warn(transcript.warnings)
    if len(snapshots) < 2:
        tell(f"{transcript.name}: has {counted(len(snapshots), 'compaction')}, and it takes two to compare.")
    return [compare(old, new, f"compaction {old.compaction} → {new.compaction}") for old, new in pairwise(snapshots)]


def _old_and_new(values: list[str]) -> tuple[str | None, str | None]:
    """One value stands for both."""
    return (values[0], values[-1]) if values else (None, None)
