from typing import Annotated, Literal

import typer

from compactor.cli.inputs import current_project, is_transcript, open_transcript, resolve
from compactor.cli.output import emit, emit_coloured, emit_json
from compactor.cli.progress import showing_progress
from compactor.core.errors import CompactorError
from compactor.policy.load import find_policy
from compactor.reports.diff import Diff, compare
from compactor.reports.diff_text import diff_lines, diff_markdown
from compactor.reports.policy_diff import Setup, diff_tests, diff_transcripts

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
        old = Setup(find_policy(old_policy, current_project()), old_budget, showing_progress)
        new = Setup(find_policy(new_policy, current_project()), new_budget, showing_progress)
        transcripts = [open_transcript(ref) for ref in refs]
        return list(diff_transcripts(transcripts, old, new) if transcripts else diff_tests(old, new))
    if len(refs) != 2:
        raise CompactorError("diff: expected two snapshots or transcripts, or --policy or --budget twice")
    if (policies or budgets) and not any(map(is_transcript, refs)):
        raise CompactorError("diff: --policy and --budget need a transcript, as a file; a snapshot is already packed")
    first, second = (resolve(ref, new_policy, new_budget) for ref in refs)
    return [compare(first, second, " → ".join(refs))]


def _pair(values: list[str], option: str) -> tuple[str | None, str | None]:
    if len(values) > 2:
        raise CompactorError(f"diff: {option} can be given at most twice")
    return (values[0], values[-1]) if values else (None, None)
