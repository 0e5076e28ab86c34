from typing import Annotated, Literal

import typer

from compactor.cli.inputs import current_project, is_transcript, open_transcript, resolve
from compactor.cli.output import emit, emit_coloured, emit_json
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.core.snapshot import Snapshot
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.cases import cases_of
from compactor.policy.load import find_policy
from compactor.policy.models import Policy
from compactor.reports.diff import Diff, compare
from compactor.reports.diff_text import diff_lines, diff_markdown
from compactor.testing.policy_tests import transcript_of
from compactor.transcript.transcript import Transcript

_Format = Literal["text", "json", "markdown"]
_COLOURS = {"+": "green", "-": "red", "!": "yellow", "=": "cyan"}


def run(
    refs: Annotated[
        list[str] | None,
        typer.Argument(metavar="REF", help="Two snapshots or transcripts, or the transcripts to compare on."),
    ] = None,
    policy: Annotated[list[str] | None, typer.Option(metavar="P", help="Twice: the old policy, then the new.")] = None,
    budget: Annotated[list[str] | None, typer.Option(metavar="B", help="Twice: the old budget, then the new.")] = None,
    format: Annotated[_Format, typer.Option(help="Markdown suits a pull request.")] = "text",
    exit_zero: Annotated[bool, typer.Option("--exit-zero", help="Exit 0 even if they differ.")] = False,
) -> None:
    """Compare two snapshots fact by fact, or show what a change of policy or budget does.

    With two policies or budgets and no transcript, it compares on the new policy's tests.
    """
    diffs = _diffs(refs or [], policy or [], budget or [])
    differs = any(diff.differs for diff in diffs)
    if format == "json":
        emit_json({"format": 1, "differs": differs, "diffs": [diff.model_dump(mode="json") for diff in diffs]})
    elif format == "markdown":
        emit(diff_markdown(diffs))
    else:
        emit_coloured((line, _COLOURS.get(line[:1])) for line in diff_lines(diffs))
    if differs and not exit_zero:
        raise typer.Exit(1)


def _diffs(refs: list[str], policies: list[str], budgets: list[str]) -> list[Diff]:
    (old_policy, new_policy), (old_budget, new_budget) = _pair(policies, "--policy"), _pair(budgets, "--budget")
    if 2 in (len(policies), len(budgets)):
        old = find_policy(old_policy, current_project()).with_budget(old_budget)
        new = find_policy(new_policy, current_project()).with_budget(new_budget)
        if refs:
            return [_compare_on(transcript, transcript.name, old, new) for transcript in map(open_transcript, refs)]
        return _compare_on_tests(old, new, use_their_budgets=not budgets)
    if len(refs) != 2:
        raise CompactorError("diff: expected two snapshots or transcripts, or --policy or --budget twice")
    if (policies or budgets) and not any(map(is_transcript, refs)):
        raise CompactorError("diff: --policy and --budget need a transcript, as a file; a snapshot is already packed")
    first, second = (resolve(ref, new_policy, new_budget) for ref in refs)
    return [compare(first, second, " → ".join(refs))]


def _compare_on_tests(old: Policy, new: Policy, use_their_budgets: bool) -> list[Diff]:
    diffs = []
    for case in cases_of(new):
        budget = case.budget if use_their_budgets else None
        diffs.append(_compare_on(transcript_of(case, new), case.name, old.with_budget(budget), new.with_budget(budget)))
    if not diffs:
        raise CompactorError(f"{new.name}: has no [[test]] to compare on; add one, or name a transcript")
    return diffs


def _compare_on(transcript: Transcript, name: str, old: Policy, new: Policy) -> Diff:
    # The first line names a project's policy. Both sides get that line, or one would have more room.
    projects = [policy for policy in (new, old) if policy.from_project]

    def take(policy: Policy) -> Snapshot:
        named = policy.with_origin(projects[0].origin) if projects and not policy.from_project else policy
        reading = Transcript(transcript.source, transcript.readers, transcript.name)
        with showing_progress(reading):
            snapshot, _ = take_snapshot(reading, named, Destination())
        return snapshot.model_copy(update={"policy": policy.name})

    return compare(take(old), take(new), name)


def _pair(values: list[str], option: str) -> tuple[str | None, str | None]:
    if len(values) > 2:
        raise CompactorError(f"diff: {option} can be given at most twice")
    return (values[0], values[-1]) if values else (None, None)
